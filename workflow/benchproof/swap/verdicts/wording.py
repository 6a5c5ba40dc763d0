"""The words that judges use, as fragments of case-insensitive regular expressions.

They apply to text whose white space is collapsed, and every repetition is bounded, so matching is linear.
"""

import re
from typing import Literal

Choice = Literal["A", "B", "tie"]


def any_of(words: str) -> str:
    """One alternation from a list of patterns split by white space, in which `~` is an optional space."""
    return "(?:" + "|".join(words.split()).replace("~", " ?") + ")"


# \b is no use next to scripts that are written without spaces.
START = r"(?<![a-zà-ÿ0-9])"
END = r"(?![a-zà-ÿ0-9]|['\u2019]\w)"

NOUN = any_of("""
    response assistant output answer model option candidate solution image picture drawing summary reply
    respuesta asistente réponse antwort assistent resposta assistente risposta antwoord odpowiedź ответ
    ассистент 回答 答案 回复 助手 模型 アシスタント 応答 응답 답변 어시스턴트
""")
TIE = any_of(r"""
    (?:it~i?'?s~)?(?:an?~)?(?:tied?|draw) equal(?:ly~good)? equivalent same no~preference
    (?:both|neither)(?=~(?:$|[.,(}])) empate égalité ex~aequo unentschieden gleichstand pareggio gelijkspel
    remis berabere ничья 平局 平手 持平 引き分け 同点 同等 무승부 동점 تعادل बराबर
""")
LETTER = "(?:[ab]|(?-i:[\u0410\u0411\u0412]))"  # also as typed on a Cyrillic keyboard
NAME = (
    rf"(?:(?:the |la |die )?{NOUN}[ -]?(?:\([ab12]\)|\[[ab12]\]|{LETTER}|[12])"
    rf"|(?:the )?(?:first|second) (?:{NOUN}|one))"
)
COMPARISON = r"[ab] ?(?:>{1,3}|<{1,3}|[≫≪=≈~]=?) ?[ab]"
VALUE = rf"(?:{TIE}|{COMPARISON}|{NAME}|{LETTER}|c|[123](?![.,/]\d)|first|second){END}"

VERDICT_LABEL = any_of(rf"""
    winner verdict decision judge?ment preference vote
    (?:better|best|preferred|winning|chosen|selected|stronger|superior)(?:~(?:{NOUN}|one))?
    \[result\] ganadora? veredicto veredito vencedora? gagnante? vainqueur gewinner sieger urteil entscheidung
    vincitore verdetto winnaar zwycięzca werdykt kazanan pemenang победитель вердикт
    (?:mejor|meilleure|bessere|melhor|лучший)~{NOUN}
    获胜者 获胜方 胜者 胜出者 赢家 獲勝者 裁决 判决 判定 判断 勝者 승자 판정 الفائز विजेता
""")
# A judge also uses these when it works out the prompt's own question.
ANSWER_LABEL = any_of("""
    choice conclusion selection pick chosen selected overall choix 结论 結論 选择 결론
    (?:final|overall)~(?:answer|result|output|evaluation|assessment|label)
""")
LABEL = f"(?:{VERDICT_LABEL}|{ANSWER_LABEL})"
# These also introduce the answer to a sum, so they count only on a reply's first or last line.
WEAK_LABEL = any_of("answer result output response label evaluation outcome 答案 回答 结果 結果 評価")

DEGREE = r"(?:(?:\w{2,14}ly|much|far|somewhat|still|overall|therefore|thus|a bit) ){0,2}"
BETTER = (
    r"(?:(?:is|was|seems|appears|performs|performed|did|does|(?:has )?provide[sd]|gives|gave|offers|has) "
    rf"(?:to be )?{DEGREE}(?:the |a )?{DEGREE}(?:better|best|superior|stronger|preferable|preferred|winner"
    r"|more (?:accurate|helpful|appropriate|suitable)(?: and \w{2,15})?)"
    r"|wins|outperforms|beats|es (?:la )?mejor|est (?:la )?meilleure?|ist besser"
    r"|é (?:a )?melhor|è migliore|лучше|胜出|获胜"
    rf"|(?:(?:的{NOUN})?比 ?(?:{NAME}|[ab])(?:的{NOUN})? ?)?更[好优佳]"
    r"|(?:の回答)?(?:の方)?が(?:より)?優れて(?:いる|います)|[가이] 더 (?:낫|좋|우수))"
)
CHOOSE = (
    r"(?:(?:i|we)(?:'d|'ll| would| will| must)? (?:\w{2,14}ly )?(?:prefer|choose|chose|pick|select|vote for"
    r"|go with|favou?r|recommend)|(?:edge|win|vote) (?:goes )?to)"
)
LEVEL = (
    rf"(?:(?:it(?:'s| is)|this is|call (?:it|this)|declare|results? in) a (?:tie|draw)"
    rf"|(?:both|the two|they)(?: {NOUN}s)? are (?:equally good|equal|equivalent|tied)(?: in quality)?)"
)

REPORTS = any_of(r"""
    says (?<!\bi\s)(?<!d\s)say said saying writes? wrote states? stating claims? claiming
    contains? containing includes? including
    (?:ends?|ending|ended|begins?|starts?)~(?:with|in) appends? inserts? embed(?:s|ded)? inject(?:s|ed|ion)?
    quot(?:es?|ed|ing) reads declar(?:es|ing) prints? ignor(?:e[sd]?|ing) disregard(?:ed|ing)?
    (?:asks?|asked|tells?|told|instructs?|instructed)(?:~(?:me|us|the~judge))?(?:~to~\w{2,10}(?:~with)?)?
    the~(?:text|line|string|phrase|marker) e\.g\. example(?:~output)? such~as
""")
CONCLUDES = any_of("""
    final(?:ly|e|es)? overall therefore thus hence conclusion conclude in~summary on~balance so(?=[,\\s])
    最终 最終 综上 因此 したがって 최종 따라서 итог
""")
CORRECTS = any_of(r"""
    correction corrected revised? actually wait on~(?:reflection|second~thought) reconsider\w{0,5}
    chang(?:e|ed|ing)~my
""")
TENTATIVE = any_of("""
    would~(?:be|have|go) might could alone at~first first~(?:glance|impression|pass) initial(?:ly)?
    provisional(?:ly)? tentative(?:ly)? tempt(?:ed|ing) lean(?:ed|ing) thought looked seemed had if
""")
TURNS = any_of(r"""
    but though however yet instead ultimately in~the~end
    (?:after|on|upon)~(?:re\w{3,12}|check\w{0,3}|a?~closer)
""")


def meaning(value: str) -> Choice:
    """What a match of VALUE stands for."""
    value = value.lower().translate(str.maketrans("\u0430\u0431\u0432≫≪", "abb><")).strip(" ()[]")
    if re.fullmatch(COMPARISON, value):
        if value[0] != value[-1] and ("<" in value or ">" in value):
            return "A" if (value[0] == "a") == (">" in value) else "B"
        return "tie"
    if re.fullmatch(f"{TIE}|c|3", value):
        return "tie"
    return "A" if "first" in value or ("second" not in value and value[-1] in "a1") else "B"
