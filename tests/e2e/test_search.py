"""Search on a deployed stack whose embedding provider is throttled, with IAM enforced."""

import json
import subprocess

from postroom.local.emulator import ministack
from tests.e2e.harness import INBOX, POSTROOM, eventually, postroom_local
from tests.e2e.test_local import adapt_bucket_policies
from tests.small_embedder import small_embedder
from tests.titan import titan_server


def configure(stack, variables):
    """Changes what a deploy with a model on Bedrock would change, which `postroom local` refuses."""
    for function in map(stack.function, ("api", "search", "meanings")):
        stack.client("lambda").update_function_configuration(
            FunctionName=function["FunctionName"],
            Environment={"Variables": function["Environment"]["Variables"] | variables},
        )


def found(team, q):
    page = team.api.get("/search", params={"q": q}).raise_for_status().json()
    return [(hit["key"], hit["matched"]) for hit in page["items"]]


def doctors_word(stack, team):
    command = [POSTROOM, "doctor", "--json", "--state", stack.state]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    findings = {each["check"]: each for each in json.loads(done.stdout)["findings"]}
    return findings[f"{team.name}: search"]["level"], findings[f"{team.name}: search by meaning"]["detail"]


def test_words_do_not_wait_for_a_throttled_provider(tmp_path):
    state, env = tmp_path / "state", {"POSTROOM_EMBEDDING_MODEL": small_embedder(tmp_path / "model")}
    toner, hotel = f"{INBOX}a.txt", f"{INBOX}b.txt"
    with titan_server() as titan:
        with postroom_local(state, env=env) as stack:
            team = stack.own_team()
            team.put(toner, b"Black toner cartridge")
            eventually(lambda: found(team, "supplies") == [(toner, "meaning")], "the packed model's vector")

            titan.quota = 0
            configure(stack, titan.environment)
            team.put(hotel, b"One hotel room")
            eventually(lambda: found(team, "hotel") == [(hotel, "text")], "the words")
            eventually(lambda: "ThrottlingException" in doctors_word(stack, team)[1], "the doctor's note")
            assert (doctors_word(stack, team)[0], titan.embedded) == ("ok", [])
            adapt_bucket_policies(stack.store)

        with ministack(tmp_path / "iam.log", state / "emulator", enforce_iam=True):
            titan.quota = 60
            eventually(lambda: len(titan.embedded) == 2, "the backlog", 420)
            eventually(lambda: found(team, "lodging") == [(hotel, "meaning")], "its vectors")
            assert found(team, "supplies") == [(toner, "meaning")]
            assert "AccessDenied" not in "".join(map(stack.log, ["api", "search", "meanings"]))
