"""One spelling for the many ways to type a character. Folding keeps the length, so offsets stay valid."""

import re

_TABLE = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "‐‑‒–—―−﹣"), ord("-")),
    **dict.fromkeys(map(ord, "\t\u00a0\u2007\u2009\u200b\u200c\u200d\u202f\u2060\u3000\ufeff"), ord(" ")),
    **str.maketrans("’‘“”「」", '\'\'""""'),
    **str.maketrans(
        "號碼電話機聯繫絡證銀帳賬戶驗訂單運遞區縣鎮鄉樓棟層廈園門東灣臺廣場莊們這請謝嗎為貨發護郵輸錯設換後數個對變舊來寫試憑態",
        "号码电话机联系络证银账账户验订单运递区县镇乡楼栋层厦园门东湾台广场庄们这请谢吗为货发护邮输错设换后数个对变旧来写试凭态",
    ),
}
_SPOKEN_DIGITS = str.maketrans("零〇一幺二三四五六七八九", "001123456789")
_SPOKEN_NUMBER = re.compile(r"(?:[零〇一幺二三四五六七八九][ -]?){8,}")


def fold(text: str) -> str:
    """Full-width forms to ASCII, traditional cue words to simplified, and 一三八… to digits."""
    return _SPOKEN_NUMBER.sub(lambda number: number[0].translate(_SPOKEN_DIGITS), text.translate(_TABLE))
