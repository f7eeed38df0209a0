"""Open word classes, written for this project in place of the proprietary LIWC dictionary.

Each is named by a phrase that can stand in a sentence shown to an analyst.
"""

WORD_CLASSES = {
    "words about the writer": "i i'm i've i'd i'll me my mine myself",
    "words about a group": "we we're we've we'd we'll us our ours ourselves",
    "words addressed to the reader": "you you're you've you'd you'll your yours yourself",
    "words about other people": "he she they him her them his their he's she's they're",
    "family words": (
        "husband wife family kids children son daughter mother father mom dad sister brother "
        "friend friends boyfriend girlfriend fiance honeymoon anniversary"
    ),
    "negations": (
        "no not never none nothing nobody neither nor don't didn't doesn't isn't wasn't weren't "
        "can't couldn't won't wouldn't cannot"
    ),
    "absolute words": (
        "always never ever definitely absolutely completely totally truly certainly surely "
        "everything everyone anyone every entire whole perfectly utterly"
    ),
    "hedges": (
        "maybe perhaps probably somewhat fairly pretty bit kinda guess seems seemed slightly "
        "rather quite sort ok okay decent"
    ),
    "intensifiers": (
        "very really so extremely incredibly highly super genuinely exceptionally remarkably "
        "surprisingly honestly"
    ),
    "superlatives": (
        "amazing awesome best fantastic wonderful incredible outstanding perfect superb "
        "phenomenal exceptional stunning gorgeous magnificent spectacular worst"
    ),
    "brochure words": (
        "luxurious luxury elegant exquisite impeccable delightful unforgettable vibrant cozy "
        "sleek seamless seamlessly effortless effortlessly charming inviting stylish "
        "accommodations amenities atmosphere boasts nestled gem elevate elevates unparalleled"
    ),
    "words of pleasure": (
        "love loved enjoy enjoyed happy pleased glad delighted thrilled impressed satisfied "
        "relaxing relaxed"
    ),
    "words of displeasure": (
        "hate hated awful terrible horrible disgusting angry upset disappointed disappointing "
        "disappointment frustrating frustrated annoying rude unacceptable"
    ),
    "words of sensation": (
        "feel felt feels feeling see saw seen look looked looks hear heard smell smelled taste "
        "tasted noticed"
    ),
    "words of thought": (
        "think thought know knew believe decided expect expected realized understand wanted "
        "hoping hoped"
    ),
    "words of position": (
        "on under above below behind near next across beside between inside outside left right "
        "floor corner block blocks street side front back top bottom"
    ),
    "words of time": (
        "minute minutes hour hours day days night nights week weeks month months year years "
        "morning evening pm yesterday"
    ),
    "storytelling links": (
        "when after before finally immediately recently upon soon once while then"
    ),
    "words of contrast": "but however although though except despite otherwise whereas yet",
    "words of cause": "because since therefore thus hence due result",
    "summing-up words": (
        "overall additionally furthermore moreover ultimately plus conclusion whether"
    ),
    "recommendations": (
        "recommend recommended recommending suggest must avoid again return returning"
    ),
    "prices": "$ £ € % price cost paid pay charge charged fee dollars bucks euros",
    "numbers": "<number> 0 1 2 3 4 5 6 7 8 9 10 1st 2nd 3rd two three four five six ten half",
    "chatty words": ("lol haha btw imo tho yeah yep nope wow omg ya gonna gotta wanna etc thanks"),
    "asides": '( ) - / & : ; " * +',
}
