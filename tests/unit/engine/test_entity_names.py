"""The name under which an entity is stored between steps."""

import pytest

from postroom.engine import Entity, Page
from postroom.engine.parcel import pack_entity, unpack_entity


def entity_in(module, name):
    return type(name, (Entity,), {"__module__": module, "__annotations__": {"words": str}})


def test_a_name_says_the_package_and_not_the_module():
    assert pack_entity(Page())[0] == "postroom:Page"
    assert pack_entity(entity_in("harbour.flows.notes", "Page")(words="a"))[0] == "harbour:Page"


def test_two_entities_of_one_name_in_one_package_stay_apart():
    first, second = entity_in("quay.orders", "Row")(words="a"), entity_in("quay.notes", "Row")(words="a")

    assert [type(unpack_entity(pack_entity(each))) for each in (first, second)] == [type(first), type(second)]


def test_what_was_stored_under_a_name_that_two_now_share_is_read_as_neither():
    stored = pack_entity(entity_in("mill.orders", "Row")(words="a"))
    entity_in("mill.notes", "Row")

    with pytest.raises(KeyError, match="mill:Row"):
        unpack_entity(stored)
