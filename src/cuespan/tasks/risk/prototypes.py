"""Invented sentences that stand for the steps of the C-SSRS, and for what is mistaken for them.

Saved models have weights for these themes, so other sentences need a new kind of part.
"""

THEMES = {
    "advice": (
        "You should talk to a therapist or a doctor about how you feel.",
        "Please stay with us, your life matters and people care about you.",
        "If you want to talk, send me a message and I will listen.",
        "I am sorry that you are going through this, it will get better.",
        "What happened to make you feel this way?",
    ),
    "someone else": (
        "My friend killed himself and I still miss him.",
        "I lost my brother to suicide and it tore our family apart.",
        "My girlfriend is suicidal and I do not know how to help her.",
    ),
    "shared experience": (
        "I know how you feel, I have been there myself.",
        "I was in the same situation as you a few years ago.",
        "I feel exactly the same way.",
    ),
    "illness": (
        "I have suffered from depression and anxiety for years.",
        "I was diagnosed with bipolar disorder.",
        "I take antidepressants and I see a psychiatrist.",
    ),
    "hardship": (
        "I was abused and bullied as a child.",
        "I lost my job, my partner left me and I am in debt.",
        "I have a problem with alcohol and drugs.",
        "I live with chronic pain.",
    ),
    "hopelessness": (
        "Nothing will ever get better for me.",
        "I am so tired of everything and I cannot take it any more.",
    ),
    "burden": (
        "I am a worthless burden and I hate myself.",
        "Everyone would be better off without me.",
    ),
    "loneliness": (
        "I have no friends and I am completely alone.",
        "Nobody cares about me or would miss me.",
    ),
    "wish to be dead": (
        "I want to die.",
        "I wish I could go to sleep and never wake up.",
        "I do not want to be alive any more.",
    ),
    "thoughts": (
        "I think about killing myself every day.",
        "I have suicidal thoughts.",
        "I have thought about suicide many times.",
    ),
    "past thoughts": (
        "I used to be suicidal.",
        "When I was younger I wanted to kill myself.",
        "The only reason I have not killed myself is my family.",
    ),
    "intent": (
        "I have decided to end my life and I have a plan.",
        "I am going to kill myself tonight.",
        "I have written my suicide note and said my goodbyes.",
    ),
    "self-harm": (
        "I have been self-harming for years.",
        "I hurt myself on purpose and I have the scars.",
    ),
    "aborted attempt": (
        "I came very close to killing myself but stopped at the last moment.",
        "I was about to end my life when someone found me and stopped me.",
    ),
    "attempt": (
        "I tried to kill myself.",
        "I have attempted suicide several times.",
        "I survived a suicide attempt last year.",
        "My last attempt failed.",
        "I tried to end it and I am still here.",
    ),
    "hospital": (
        "I woke up in the hospital after my attempt.",
        "I was committed to a psychiatric ward.",
        "They took me to the emergency room and I nearly died.",
    ),
    "recovery": (
        "I am glad that I am still alive, and my life is much better now.",
        "I got help and I recovered.",
    ),
}
