"""Writing an output beside its source, exactly once.

1. If the write is committed, return it. HEAD the output; if it carries the write's ticket, go to 4. A key that
   has never had a row is taken to be empty.
2. Claim the output's row, unless a higher rank has. Its sharing is set here, before it has any bytes.
3. PUT, on condition that the object is as step 1 saw it. If it is not, go back to 1.
4. Commit the version.

The order matters. With the claim before the HEAD, or an unconditional PUT, a slow run could write over a newer
one's output, and two tries of one step could both write.
"""

import hashlib
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import PurePosixPath

from postroom.catalogue import versions
from postroom.engine.entity import Output, Part
from postroom.engine.manifest import Published
from postroom.errors import Conflict, LimitExceeded
from postroom.storage import objects
from postroom.storage.items import Derivation, DocumentRow, Run, Ticket, Version, digest
from postroom.storage.items.base import stamp
from postroom.storage.objects import Head
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, ConditionCheck, Put, Write, revised, tries
from postroom.teams.access import Principal, capability, may
from postroom.teams.run_access import Standing, standing

_NEVER = datetime.max.replace(tzinfo=UTC)


def write_id(run: Run, output: Output) -> str:
    """The id of one write of an output. It is the same for every try, since a step's first answer stands.

    The content is part of it for a run that starts over on a changed workflow and comes to another answer.
    """
    return digest(run.team, run.id, output.suffix, hashlib.sha256(output.content).hexdigest())


def rank_of(run: Run) -> str:
    """The run's rank, which sorts as text: a newer source is higher, and on one source a later run."""
    return f"{run.sequencer} {stamp(run.created_at)} {run.id} {run.executions:06}"


@dataclass(frozen=True)
class Written:
    """An output whose bytes are in S3, and that is yet to be committed."""

    ticket: Ticket
    head: Head
    claimed: DocumentRow | None = None  # its row as the claim left it, if this try made that claim


def publish(store: Store, run: Run, step: str, output: Output) -> Published:
    published, written = write(store, run, step, output)
    if written:
        commit(store, written)
    return published


def write(store: Store, run: Run, step: str, output: Output) -> tuple[Published, Written | None]:
    """Steps 1 to 3."""
    key = run.key + output.suffix
    if (excess := len(f"{run.team}/{key}".encode()) - objects.MAX_KEY_BYTES) > 0:
        raise LimitExceeded(
            f"with {output.suffix} the key would be {excess} bytes too long for S3; upload it under a shorter one"
        )
    published = Published(key=key, media_type=output.media_type)
    id = write_id(run, output)
    for _ in tries():
        state = standing(store, run, Ticket.at(id), DocumentRow.at_key(run.team, key))
        ticket, former = state.others
        if ticket and ticket.version_id:
            break
        head = objects.head(store, run.team, key) if former else None
        if ticket and head and head.ticket == ticket.text:
            return published, Written(ticket, head)
        if _is_outranked(state, former, output):
            return published.model_copy(update={"superseded": True}), None
        document = _claimed(state, former, key, id, store.clock())
        if isinstance(output, Part) and not run.guest:
            document.is_part, document.is_whole = True, output.is_whole
        ticket = _claim(store, state, document, id, step, ticket)
        if ticket and (head := objects.write(store, ticket, output.content, output.media_type, head)):
            return published, Written(ticket, head, document)
    return published, None


def keep_part(store: Store, run: Run, step: str, part: Part, version_id: str) -> bool:
    """Make the version that already has these bytes the run's part. False if that is no longer possible."""
    for _ in tries():
        state = standing(store, run, DocumentRow.at_key(run.team, run.key + part.suffix))
        source, [former] = state.source, state.others
        if former.closed or former.version_id != version_id or _is_outranked(state, former, part):
            return False
        document = _claimed(state, former, former.key, write_id(run, part), store.clock())
        document.is_whole, document.replaced_rank = part.is_whole, ""
        if document.trashed_with != document.id and not source.trashed_at:
            document.trashed_at = document.trashed_with = None  # an upload has brought its file back
        link = Derivation(
            team=run.team,
            source_id=source.id,
            source_version_id=run.version_id,
            output_id=document.id,
            run_id=run.id,
            step=step,
        )
        unchanged = ConditionCheck(source.place(), DocumentRow.revision == source.revision)
        if store.table.write(revised(document), Put(link), unchanged):
            break
    return True


def _is_outranked(state: Standing, former: DocumentRow | None, output: Output) -> bool:
    rank = rank_of(state.run)
    if isinstance(output, Part) and (state.source.divided_rank > rank or state.source.replaced_rank):
        return True
    return bool(
        former and not former.closed and former.claimed_rank > rank and former.source_key == state.run.key
    )


def _claimed(state: Standing, former: DocumentRow | None, key: str, id: str, now: datetime) -> DocumentRow:
    """The output's row as the claim will leave it."""
    run, source, name = state.run, state.source, PurePosixPath(key).name
    # Scopes say what a member may ask for. Publishing is the engine's doing, so only role and sharing count.
    member = replace(state.who, scopes=None)
    document = former if former and not former.closed else DocumentRow.begin(run.team, key, former)
    if document is former and not _may_supersede(member, document, source, now):
        raise Conflict(
            f"{name} is someone else's document; its owner can move or delete it, or run this instead"
        )
    if document.has_bytes and document.source_id != source.id and _has_more_readers(source, document, now):
        raise Conflict(
            f"{name} holds an earlier document, whose versions this one's readers would come to see; "
            "delete it, or share it as this one is"
        )
    if document.claimed_rank == rank_of(run) and document.claimed_by != id:
        raise Conflict(f"the workflow gives two different outputs the name {name}, so one would be lost")
    if not _keeps_own_sharing(document, source, member, now):
        document.owner, document.owner_until = member.member_id, access_ends(member, source, now)
        document.visibility = source.visibility
        document.grants = [grant for grant in source.grants if grant.live(now)]
        document.own_sharing = False
    document.stewards = source.stewards or [source.owner]
    document.source_id, document.source_key, document.lineage = source.id, source.key, run.lineage
    document.claimed_rank, document.claimed_by = rank_of(run), id
    return document


def _keeps_own_sharing(output: DocumentRow, source: DocumentRow, member: Principal, now: datetime) -> bool:
    """Whether a re-run keeps the output's own sharing. A mere viewer must not decide who reads others' work."""
    if not (output.own_sharing and output.source_id == source.id):
        return False
    return output.owner in (member.member_id, *output.stewards) or not _has_more_readers(output, source, now)


def _may_supersede(member: Principal, output: DocumentRow, source: DocumentRow, now: datetime) -> bool:
    if output.source_id == source.id:
        return output.owner == member.member_id or may(member, "files:write", source, now)
    if output.source_key not in (None, source.key):
        return False
    # An upload, or what is left of a deleted source. It takes on this source's sharing, old versions and all,
    # so it must be the member's own or an output that the whole team could read and overwrite anyway.
    if output.source_key:
        return output.visibility == "team" or may(member, "files:manage", output, now)
    return output.owner == member.member_id or (not output.owner and may(member, "files:write", output, now))


def _has_more_readers(source: DocumentRow, output: DocumentRow, now: datetime) -> bool:
    if "team" in (source.visibility, output.visibility):
        return output.visibility != "team"
    ids = {source.owner, *source.stewards, *(grant.member_id for grant in source.grants)}
    members = (Principal(source.team, id, "member") for id in ids)
    return any(capability(each, source, now) and not capability(each, output, now) for each in members)


def access_ends(member: Principal, source: DocumentRow, now: datetime) -> datetime | None:
    """When the grant or role that lets the member read the source ends, and so their ownership. None: never."""
    if capability(replace(member, role="member"), source, _NEVER):
        return None
    ends = [grant.expires_at for grant in source.grants if grant.member_id == member.member_id]
    ends.append(source.owner_until if source.owner == member.member_id else None)
    return max(filter(None, ends), default=now)


def _claim(
    store: Store, state: Standing, document: DocumentRow, id: str, step: str, earlier: Ticket | None
) -> Ticket | None:
    """Step 2: claims the output. None if it, the write or the source's sharing has changed since the read."""
    run, source = state.run, state.source
    provenance = {"team": run.team, "run_id": run.id, "step": step, "source_version_id": run.version_id}
    ticket = Ticket(
        id=id,
        key=document.key,
        writer=run.principal,
        scopes=run.scopes,
        document_id=document.id,
        rank=document.claimed_rank,
        lineage=run.lineage,
        after=document.sequencer,
        source_revisions=run.revisions or {},
        **provenance,  # type: ignore[arg-type]
    )
    if earlier:
        ticket.secret = earlier.secret
    claimed = store.table.write(
        Put(ticket, Ticket.version_id.does_not_exist() if earlier else ABSENT),
        revised(document),
        # Whoever unshares the source either finds this derivation, or makes this check fail.
        Put(Derivation(source_id=source.id, output_id=document.id, **provenance)),  # type: ignore[arg-type]
        ConditionCheck(source.place(), DocumentRow.revision == source.revision),
    )
    return ticket if claimed else None


def commit(store: Store, written: Written, *also: Write) -> None:
    """Step 4, in one transaction with `also`. The version's own event may have committed it first."""
    ticket, head = written.ticket, written.head

    def is_entered(document: DocumentRow, ticket: Ticket) -> bool:
        return store.table.write(*versions.enter_output(document, ticket, head)[1], revised(document), *also)

    # Unless something has changed the output since the claim, nothing needs to be read again.
    if written.claimed and is_entered(written.claimed, ticket):
        return
    at = DocumentRow.at_key(ticket.team, ticket.key)
    for _ in tries():
        document, known, current = store.table.get_many([at, Version.at(at, head.version_id), ticket.place()])
        if known or current.version_id:
            break
        if is_entered(document, current):
            return
    if also:
        store.table.write(*also)
