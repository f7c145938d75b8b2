from chat.console.models import CannedReply

CANNED_REPLIES = {
    "en": {
        "Greeting": "Hello {customer}, this is {me}. I have read the chat, so you need not repeat anything.",
        "Checking": "Let me look into order {order}. It will take a minute or two.",
        "Apology": "I am sorry that this happened. I will stay with it until it is put right.",
        "Anything else": "Is there anything else that I can do for you today?",
    },
    "zh": {
        "问候": "{customer}您好，我是{me}。之前的对话我已经看过了，您不用再重复。",
        "查询中": "我来为您查一下订单 {order}，请稍等一两分钟。",
        "致歉": "很抱歉给您添麻烦了，这件事我会跟进到底。",
        "还有其他问题": "请问还有什么可以帮您的吗？",
    },
}


def load() -> None:
    for language, replies in CANNED_REPLIES.items():
        for title, text in replies.items():
            CannedReply.objects.get_or_create(language=language, title=title, defaults={"text": text})
