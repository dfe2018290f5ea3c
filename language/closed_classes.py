"""The small, fixed word classes of English, with their texted spellings."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def word_table(pairs: str) -> dict[str, str]:
    """From "u:you im:I_am", each word and what takes its place."""
    return dict(pair.replace("_", " ").split(":") for pair in pairs.split())


ARTICLES = word_set("a an the")
POSSESSIVES = word_set("my our your ur his her its their")
DETERMINERS = ARTICLES | POSSESSIVES | word_set("this that these those every each some any no both")
FIRST_PERSON = word_set("i me my mine myself we us our ours ourselves im ive")
SECOND_PERSON = word_set("you your yours yourself u ur youre")
THIRD_PERSON = word_set("he him his she her hers hes shes it its they them their theirs theyre")
SUBJECT_PRONOUNS = word_set("i you u we he she it they there")
PRONOUNS = FIRST_PERSON | SECOND_PERSON | THIRD_PERSON
MODALS = word_set(
    "can could will would shall should may might must cannot can't couldn't won't wouldn't "
    "shouldn't mustn't cant wont"
)
BE = word_set("am is are was were isn't aren't wasn't weren't isnt arent wasnt")
AUXILIARIES = (
    MODALS
    | BE
    | word_set(
        "do does did don't doesn't didn't dont doesnt didnt has have had hasn't haven't hadn't"
    )
)
SUBJECTS_WITH_VERB = word_set("im ive hes shes theyre youre thats theres")
QUESTION_WORDS = word_set(
    "who whom whose what which when where why how whats whos wheres whens hows"
)
PREPOSITIONS = word_set(
    "about above across after against along among around as at before behind below beneath "
    "beside between beyond by down during for from in inside into near of off on onto out outside "
    "over past per than through till to toward towards under until up upon via with within without"
)
CONJUNCTIONS = word_set("and but or so nor yet plus then")
SUBORDINATORS = word_set(
    "if when whenever because since unless although though while whereas once until whether"
)
NEGATIONS = word_set("no not never none nobody nothing neither cannot cant dont doesnt isnt wont")
INTERJECTIONS = word_set(
    "ok okay oh ah ugh um uh hmm hm hey hi hello yo well so right alright anyway anyways btw fyi "
    "also actually wait sorry oops whoops yeah yes yep nope nah lol lmao haha please pls plz "
    "thanks listen look honestly basically aye"
)
# Verbs that take a clause with no "that": "I think you lied" is one sentence.
REPORTING = word_set(
    "think believe guess reckon suppose know hear say tell swear promise hope wish bet mean feel "
    "see notice find realise realize remember forget recall imagine pretend doubt suspect claim "
    "admit insist assume expect figure understand learn read mention note decide agree seem look "
    "wonder ask show explain remind prove fear warn sure afraid glad sorry certain case time"
)
SUPPOSING = word_set("imagine suppose supposing pretend hypothetically")
HEDGES = word_set("maybe perhaps would wouldn't could might someday")
CHANGE_WORDS = word_set(
    "now nowadays instead anymore longer actually correction again meant sorry oops updated update"
)
ADDING_WORDS = word_set("also too another second additionally other both extra spare backup")
SEQUENCE_WORDS = word_set("first firstly then next afterwards finally lastly last step")
# Nouns that "she", "he" or either can stand for.
FEMALE = word_set(
    "woman girl lady wife bride mother mum mom mama daughter sister aunt niece grandmother grandma "
    "granny nan granddaughter girlfriend fiancee widow queen princess duchess countess baroness "
    "empress mistress priestess abbess nun maid barmaid waitress landlady witch mrs ms miss madam"
)
MALE = word_set(
    "man boy lad guy gentleman husband groom father dad papa son brother uncle nephew grandfather "
    "grandpa grandad grandson boyfriend widower king prince duke baron emperor lord abbot monk "
    "landlord waiter mr sir"
)
PEOPLE = (FEMALE | MALE) | word_set(
    "person child kid baby cousin friend boss chief colleague captain guard knight thief priest "
    "mage wizard merchant cook chef nurse judge servant bard student client guest coach spy twin "
    "enemy ally pupil apprentice sheriff smith dog cat horse puppy kitten mare pet"
)
NUMBER_WORDS = {
    word: str(value)
    for value, word in (
        *enumerate(["zero", "one", "two", "three", "four", "five", "six", "seven", "eight"]),
        *enumerate(["nine", "ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen"], 9),
        *enumerate(["sixteen", "seventeen", "eighteen", "nineteen", "twenty"], 16),
        *zip((30, 40, 50, 60), ("thirty", "forty", "fifty", "sixty"), strict=True),
        *zip((70, 80, 90, 100), ("seventy", "eighty", "ninety", "hundred"), strict=True),
        (1000, "thousand"),
    )
}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
TIME_WORDS = frozenset(WEEKDAYS + MONTHS) | word_set(
    "today tomorrow yesterday tonight morning afternoon evening night noon midnight dawn dusk "
    "sunrise sunset week weekend month year spring summer autumn winter"
)
FUNCTION_WORDS = (
    DETERMINERS
    | PRONOUNS
    | AUXILIARIES
    | SUBJECTS_WITH_VERB
    | QUESTION_WORDS
    | PREPOSITIONS
    | CONJUNCTIONS
    | SUBORDINATORS
    | NEGATIONS
    | (INTERJECTIONS - {"right", "well", "look"})
    | word_set(
        "be been being doing having there here just very really quite too now again still already "
        "always usually currently ever even only all much many more most such gonna gotta wanna "
        "someone somebody something anyone anybody anything everything thing things stuff "
        "instead anymore nowadays exactly let"
    )
) - {"may"}
