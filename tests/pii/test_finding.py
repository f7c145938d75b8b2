"""The sentences are model-written. ⟦KIND value⟧ marks what must be found, and nothing else may be."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import iban, luhn

from language import pii

MARKED = """
手机⟦PHONE 13800001111⟧谢谢
电话：⟦PHONE １３８－００００－１１１１⟧。
我的號碼是⟦PHONE +86 138 0000 1111⟧
⟦PHONE 一三八零零零零幺幺幺幺⟧是我的
座机⟦PHONE 0571-88881234转203⟧，下午打
⟦PHONE (010) 6552 9988⟧
⟦PHONE 13800001111⟧ ⟦PHONE 13900002222⟧都可以
要42 ⟦PHONE 13800001111⟧
订单的手机号⟦PHONE 13800001111⟧
订单 20260101123 ⟦PHONE 13800001111⟧
订单A1001，⟦PHONE 13800001111⟧
订单1001 ⟦PHONE 138 0000 1111⟧
wx⟦PHONE 13800001111⟧
Call ⟦PHONE (415) 555-0132 ext. 12⟧ after 5:30
it's ⟦PHONE 415.555.0132⟧.
(⟦PHONE 415-555-0132⟧)
I'm on ⟦PHONE 07911 123456⟧ today
⟦PHONE +44 (0)20 7946 0958⟧
⟦PHONE 06 12 34 56 78⟧
⟦PHONE 2125550199⟧
my mobile is ⟦PHONE 9123 4567⟧
Home: ⟦PHONE 555 0132⟧
order 1001, phone ⟦PHONE 4155550132⟧
邮箱⟦EMAIL lin.wei+shop@example.com.cn⟧谢谢
⟦EMAIL １３８００００１１１１＠ｑｑ．ｃｏｍ⟧
write to ⟦EMAIL o'neil@mail.example.org⟧.
⟦EMAIL ada[at]example[dot]org⟧
身份证⟦ID 11010519491231002X⟧可以吗
⟦ID 110105 19491231 002x⟧
身份证号⟦ID 110105491231002⟧
⟦ID 078-05-1120⟧
SSN ⟦ID 078051120⟧
护照号码是⟦ID E12345678⟧
my driver's license number is ⟦ID D123-4567-8901⟧
pay ⟦BANK GB82 WEST 1234 5698 7654 32⟧ and tell me
退到⟦BANK de89370400440532013000⟧吧
my IBAN is ⟦BANK DE00 3704 0044 0532 0130 00⟧ thanks
bank account ⟦BANK 12345678⟧
卡号⟦CARD 4111111111111111⟧谢谢
⟦CARD 5555-5555-5555-4444⟧ 12/28 cvv ⟦CODE 123⟧
⟦CARD 3782 822463 10005⟧
⟦CARD 4111 1111 1111 1112⟧
refund ⟦CARD 4111 1111 1111 1111⟧ please
退到银行卡⟦CARD 6222 0202 0000 1234 567⟧
my password is ⟦PASSWORD swordfish⟧.
My password is ⟦PASSWORD Running2026!⟧
my password is ⟦PASSWORD not4you⟧
please change the password to ⟦PASSWORD swordfish⟧ for me
I reset my password: ⟦PASSWORD swordfish⟧ is the new one
reset password: ⟦PASSWORD swordfish⟧
reset your password: ⟦PASSWORD hunter22⟧ will do
the password for my account is "⟦PASSWORD open sesame⟧"
pwd: ⟦PASSWORD Tr0ub4dor&3⟧ please log in
⟦PASSWORD hunter22⟧ is my password
密码是⟦PASSWORD abc123456⟧，登不上
支付密码⟦PASSWORD 886644⟧
验证码⟦CODE 493021⟧快点
the verification code I got is ⟦CODE 493 021⟧
⟦CODE 493021⟧ is my security code
地址改成⟦ADDRESS 浙江省杭州市西湖区文三路1号2幢301室⟧，谢谢
请寄到⟦ADDRESS 上海 浦东新区 世纪大道 100号⟧可以吗
⟦ADDRESS 广东省，深圳市，南山区科苑路15号，3栋502⟧，电话⟦PHONE 13800001111⟧
我住在⟦ADDRESS 阳光花园小区⟧
送到⟦ADDRESS 北京市朝阳区望京SOHO T3⟧吧
⟦ADDRESS 成都市郫都区红光镇白云村⟧
⟦ADDRESS 臺北市信義區松仁路五號十二樓⟧
我在⟦ADDRESS 中山东路十八号⟧上班
订单A1001改寄⟦ADDRESS 南京市玄武区中山路18号⟧
订单20260101123改地址⟦ADDRESS 南京市玄武区中山路18号⟧
Ship it to ⟦ADDRESS 221B Baker Street, London NW1 6XE⟧ please
I live at ⟦ADDRESS 742 Evergreen Terrace, Springfield, OR 97477⟧. I wear a 42
new address: ⟦ADDRESS 12 oak lane, leeds⟧
⟦ADDRESS Flat 3, 18 Mill Road, Cambridge CB1 2AD⟧ and hurry
⟦ADDRESS 1600 N 5th Ave Apt 4B, Portland, OR 97201, USA⟧
⟦ADDRESS 55 harbor drive, suite 200, san diego, ca 92101⟧
⟦ADDRESS 9 Kings Court, Bath⟧ is the new one
send order 1001 to ⟦ADDRESS 5 Elm St⟧ instead
change order 1001 to ⟦ADDRESS 5 Elm St., Austin, TX 78701⟧
it's ⟦ADDRESS 14 Wharfside, Leeds LS1 4BR⟧
⟦ADDRESS Rose Cottage, Church Lane, Little Snoring NR21 0AA⟧
⟦ADDRESS 88 Queensway, Admiralty, Hong Kong⟧
change the address to ⟦ADDRESS 45 oak ave, portland, or 97201⟧. Also refund the socks
Send to ⟦ADDRESS 5 Elm St⟧, Cancel the other one
寄到⟦ADDRESS 杭州市第一人民医院⟧
⟦ADDRESS PO Box 123, Reno, NV 89501⟧
⟦ADDRESS Hauptstraße 5, 10115 Berlin⟧
⟦ADDRESS 12 rue de Rivoli, 75001 Paris⟧
"""

PLAIN = """
订单13800001111还没发货
我的订单号是 4111111111111111
13800001111这个订单到哪了
单号：SF1380000111122
快递单号 7730 1234 5678 901
order #415-555-0132
Order number is 112-1234567-1234567
orders 4111111111111111 and 5555555555554444
tracking 9400 1000 0000 0000 0000 00
1Z999AA10123456784
where is 20260101123456?
2026-01-15 10:30 下的单
between 01/02/2026 and 15.03.2026
on 2026-01-15 2026-01-16
call me on 2026-01-15
it cost $1,299.00, or ¥13800.50
价格 1299.00 1399.00
budget 100000-200000
sizes 38 39 40 41 42
尺码 155 160 165 170
三围 90-60-90
身高175 体重70 鞋码42
box is 120 x 60 x 75 cm
ISBN 978-3-16-148410-0
the phone costs 1299 and has 5000 mAh
I live in Portland, Oregon
I moved to New York 3 years ago
I moved to Leeds in 2024
我住在杭州
我住在浙江省杭州市西湖区
我搬到上海市浦东新区了
我住在北京朝阳区附近
寄到新疆要几天
发到广东省深圳市运费多少
上海市区有门店吗
北京市朝阳区支持货到付款吗
杭州仓库里有货吗
快递到了杭州转运中心
我不知道12号能不能到
走路10分钟就到
我在北京大学读书
发票抬头：北京市朝阳区某某科技有限公司
I called about 20261225001
我买的手机怎么还没到 301234567890
密码为6-20位字符
pin 2026 badge
我想改地址
地址写错了怎么办
地址改成公司的
送到小区门口就行
I have 2 pairs on the way
I bought 1 hard drive and 2 tennis court nets
size 10 road running shoes
I ordered 2 road bikes
I want 3 new street lamps
ship it to my new address
Can you deliver to 2 addresses?
send it to me 2 days later
my password is wrong
My password is not working and the reset has expired
I forgot my password, please help
password reset link
To reset your password: open Settings
Forgotten your account password: Tap the link below.
Enter your password to continue.
Reset your password: https://shop.example/reset?step=1
Password: must have 8 characters
找回密码：App 首页点“我的”
my password was changed yesterday
忘记密码了怎么办
密码是多少
验证码收不到，等了120秒
my discount code is SAVE20
my zip code is 97201
meet me @ 5.30
2 for 19.99@store
already [PHONE:kdfm] and [CARD], password is [PASSWORD]
"""


def marked(text, keep=()):
    for span in reversed(pii.find(text, keep)):
        text = f"{text[: span.start]}⟦{span.kind} {text[span.start : span.end]}⟧{text[span.end :]}"
    return text


def masked(text):
    return re.sub(r"⟦([A-Z]+) [^⟧]*⟧", r"[\1]", marked(text))


@pytest.mark.parametrize("expected", MARKED.strip().splitlines())
def test_personal_data_is_found_exactly(expected):
    text = re.sub(r"⟦[A-Z]+ |⟧", "", expected)
    assert marked(text) == expected
    assert masked(masked(text)) == masked(text)


@pytest.mark.parametrize("text", PLAIN.strip().splitlines())
def test_ordinary_shop_talk_is_left_alone(text):
    assert marked(text) == text


def test_a_word_on_the_line_above_is_not_glued_to_a_number():
    assert masked("Ada Lovelace\n415-555-0132") == "Ada Lovelace\n[PHONE]"


def test_known_order_numbers_survive_however_they_are_typed():
    assert marked("138 0000 1111 还是 13900002222", keep=["13800001111"]) == "138 0000 1111 还是 ⟦PHONE 13900002222⟧"


def digits(count):
    return st.text("0123456789", min_size=count, max_size=count)


def full_width(text):
    return "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in text)


@st.composite
def identifiers(draw):
    """A valid identifier, grouped in fours or not, in either width."""
    kind, value = draw(
        st.one_of(
            st.tuples(st.just("PHONE"), st.from_regex(r"1[3-9][0-9]{9}", fullmatch=True)),
            st.tuples(st.just("CARD"), digits(14).map(lambda d: f"4{d}{luhn.calc_check_digit('4' + d)}")),
            st.tuples(st.just("BANK"), digits(18).map(lambda d: f"DE{iban.calc_check_digits('DE00' + d)}{d}")),
            st.tuples(st.just("ID"), st.from_regex(r"33010619[5-9][0-9]0[1-9]1[0-9]{4}[0-9X]", fullmatch=True)),
        )
    )
    value = draw(st.sampled_from(["", " ", "-"])).join(re.findall(".{1,4}", value))
    return kind, draw(st.sampled_from([str, full_width]))(value)


@given(
    identifiers(), st.sampled_from(["", "你好", "记一下：", "here: ", "ok\n"]), st.sampled_from(["", "谢谢", ". Bye"])
)
def test_an_identifier_is_found_in_any_spelling_and_setting(identifier, before, after):
    kind, value = identifier
    assert masked(before + value + after) == f"{before}[{kind}]{after}"


@given(
    st.sampled_from(["订单", "订单号：", "运单号是", "order ", "Order no. ", "tracking number is "]),
    st.integers(10**7, 10**19),
)
def test_any_number_that_is_called_an_order_survives(cue, number):
    assert pii.find(f"{cue}{number}") == []


FRAGMENTS = "13800001111|4111|0| |-|(|)|+|.|@|a.com|x|\n|password is |12 |Elm |St|DE89|[CARD]"
FRAGMENTS += "|，|杭州市|文三路|1号|地址|密码|验证码"


@given(st.lists(st.sampled_from(FRAGMENTS.split("|")) | st.text(max_size=3), max_size=25).map("".join))
def test_spans_are_in_order_and_never_overlap(text):
    end = 0
    for span in pii.find(text):
        assert end <= span.start < span.end <= len(text)
        end = span.end
