"""A yes may be wrapped in anything that adds nothing. One word that does add something, and it is no consent."""

import pytest

from chat.understanding import acts, cues

YES = {
    "refund": [
        *["yeah obviously", "brilliant, push it through", "yesyes", "no objections, go ahead", "ugh, finally, yes"],
        *["like I said, yes", "100%", "happy with that, ta", "you can go ahead", "yes ffs", "uh huh"],
        *[
            "嗯呢",
            "成 就这么着",
            "没有异议，提交",
            "就是它，退吧",
            "您提交吧",
            "都说了确认",
            "这单没错",
            "肯定的呀",
            "那就弄吧",
        ],
    ],
    "change_address": [
        *["the new address is correct", "yep, send it there"],
        *["地址对的，改过去吧", "信息都对", "就寄到这里", "确认改地址"],
    ],
    "cancel_order": [
        *["I'd like to proceed", "yes I am", "sure, why not", "it all checks out, thanks so much", "yes it is :)"],
        *["yeah, I don't need it anymore", "got it, you can cancel this one", "ok, have a nice day", "yes, continue"],
        *["按你说的办", "那就麻烦您了", "想好了，把它取消掉", "核对过了，没问题", "明白了，帮忙处理一下", "这样就行"],
    ],
    "exchange": ["please process the exchange", "let's go with that", "yes, open the ticket", "可以，调换吧"],
    "complaint": ["yes, submit my complaint", "好，反馈上去"],
}
NOT_YES = {
    "refund": [
        *["yes, tomorrow", "ok I will ask my wife", "lovely weather", "you sure", "is the amount right", "so", "cool?"],
        *["obviously not", "not happy with that", "no, push it through later", "yes to the other one", "ffs", "nice"],
        *[
            "你确定",
            "您好",
            "你好呀",
            "可以嘛",
            "这个呢",
            "我有意见",
            "不一定",
            "好的我问问家人",
            "好的明天再提交",
            "金额不对",
        ],
        *["订单呢", "要客服", "快", "确认订单信息在哪", "可是", "好 可能吧", "你说了", "客服呢", "是你们的问题"],
    ],
    "change_address": ["改一下", "要新地址", "地址不对", "改个地址", "the address is not right", "我再改"],
    "exchange": ["换尺码", "换个订单"],
    "cancel_order": [
        *["got it", "have a good day", "I understand", "why not", "ok, continue", "yes if you would refund me", "I am"],
        *["I'm not really sure", "don't go ahead", "I'd rather not", "it looks wrong", "ok, hold off", "good morning"],
        *["知道了", "收到", "怎么处理", "我来处理", "不接受", "没想好", "不太好", "先不提交", "麻烦了", "我看过了"],
    ],
}


def consents(text, task):
    return acts.act_of(cues.plain(text), task=task, confirming=True) == "affirm"


@pytest.mark.parametrize("task", YES)
def test_these_consent(task):
    assert [text for text in YES[task] if not consents(text, task)] == []


@pytest.mark.parametrize("task", NOT_YES)
def test_these_do_not(task):
    assert [text for text in NOT_YES[task] if consents(text, task)] == []
