import pytest
from django.db import connection
from django.utils import timezone

from chat.guest_merge import merge_guest
from customers import identity
from customers.vault import crypto, references
from customers.vault.models import VaultEntry
from shop.masking import mask
from shop.models import Order

TEXT = "电话13800001111，邮箱lin@example.com，地址是杭州市西湖区文三路1号，身份证11010519491231002X"


def test_the_customer_sees_their_words_and_staff_see_a_preview(customer):
    masked = mask(customer, TEXT)
    assert [reference.kind for reference in references.find(masked)] == ["PHONE", "EMAIL", "ADDRESS", "ID"]
    assert references.restore(customer, masked) == TEXT
    shown = "电话138****1111，邮箱l****@example.com，地址是杭州市西湖区****，身份证****002X"
    assert references.preview(customer, masked) == shown
    assert mask(customer, masked) == masked


def test_other_phone_numbers_show_only_their_end():
    shown = [references.obscure("PHONE", number) for number in ("+86 138 0000 1111", "07911 123456", "555 0132")]
    assert shown == ["138****1111", "****3456", "****32"]


def test_the_database_holds_no_value_in_the_clear(customer):
    mask(customer, TEXT)
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM vault_vaultentry")
        rows = cursor.fetchall()
    assert len(rows) == 4
    assert not any(value in str(rows) for value in ("13800001111", "example.com", "文三路"))


def test_cards_and_passwords_are_dropped(customer):
    assert mask(customer, "4111 1111 1111 1111 密码是abc12345") == "[CARD] 密码是[PASSWORD]"
    assert not VaultEntry.objects.exists()


@pytest.mark.parametrize(
    "spellings",
    [
        ["13800001111", "+86 138-0000-1111", "１３８００００１１１１"],
        ["(415) 555-0132", "+1 415 555 0132", "1-415-555-0132"],
        ["07911 123456", "+44 7911 123456"],
        ["Lin@Example.com", "lin@example.com"],
    ],
)
def test_one_value_has_one_reference_in_queries_too(customer, spellings):
    asked = mask(customer, spellings[0], store=False)
    assert not VaultEntry.objects.exists()
    assert {mask(customer, spelling) for spelling in spellings} == {asked}
    assert VaultEntry.objects.count() == 1


def test_a_reference_means_nothing_to_another_customer(customer, make_customer):
    masked, other = mask(customer, TEXT), make_customer()
    assert references.restore(other, masked) == masked
    assert mask(other, TEXT) != masked


def test_values_whose_codes_collide_stay_apart(customer, monkeypatch):
    monkeypatch.setattr(references, "_ALPHABET", "x")
    text = "13800001111 或 13900002222"
    assert mask(customer, text) == "[PHONE:xxxx] 或 [PHONE:xxxxx]"
    assert references.restore(customer, mask(customer, text)) == text


def test_many_texts_cost_one_query_and_plain_ones_none(customer, django_assert_num_queries):
    masked = mask(customer, TEXT)
    with django_assert_num_queries(1):
        assert references.restore_many(customer, [masked] * 3) == [TEXT] * 3
        assert references.preview(customer, mask(customer, "Where are my shoes?")) == "Where are my shoes?"


def test_order_and_tracking_numbers_survive_for_their_owner_and_for_guests(customer, make_customer):
    facts = {"status": "shipped", "placed_at": timezone.now(), "currency": "CNY", "total": 1}
    Order.objects.create(number="4111111111111111", tracking_number="13800001111", customer=customer, **facts)
    assert mask(customer, "4111 1111 1111 1111 和 13800001111") == "4111 1111 1111 1111 和 13800001111"
    assert mask(identity.new_guest(), "4111111111111111") == "4111111111111111"
    assert mask(make_customer(), "4111111111111111") == "[CARD]"


def test_a_guests_references_resolve_after_signing_in(customer):
    guest = identity.new_guest()
    own, as_guest = mask(customer, "13800001111"), mask(guest, TEXT)
    merge_guest(guest, customer)
    assert references.restore_many(customer, [own, as_guest]) == ["13800001111", TEXT]
    assert mask(customer, "13800001111") == own


def test_different_numbers_have_different_indexes(db):
    numbers = ["13800001111", "13800001112", "+33 13800001111", "3800001111"]
    assert len({crypto.blind_index("PHONE", number) for number in numbers}) == len(numbers)


def test_hundreds_of_values_take_a_few_queries(customer, django_assert_max_num_queries):
    text = " ".join(f"a{number}@b.cn" for number in range(400))
    with django_assert_max_num_queries(8):
        masked = mask(customer, text)
    assert references.restore(customer, masked) == text
    assert mask(customer, text) == masked


def test_an_order_number_survives_however_it_is_typed_or_stored(customer):
    for number, tracking in [("SO-13800001111", ""), ("7", "139 0000 2222")]:
        Order.objects.create(
            number=number, tracking_number=tracking, customer=customer, placed_at=timezone.now(), total=1
        )
    assert mask(customer, "so-13800001111 和 139-0000-2222") == "so-13800001111 和 139-0000-2222"


def test_an_order_number_beside_the_name_of_a_secret_survives_for_its_owner(customer, make_customer):
    Order.objects.create(number="A10245", customer=customer, placed_at=timezone.now(), total=1)
    text = "I lost my password so I can't see A10245"
    assert mask(customer, text) == text
    assert mask(make_customer(), text).endswith("[PASSWORD]")
