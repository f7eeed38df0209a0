"""The figures that the papers report, and this project's targets for its improved models."""

Pair = tuple[float, float]

#: Ren & Zhang's Table 2: accuracy and macro-F1.
DOCUMENT_MODELS: dict[str, Pair] = {
    "Average": (73.0, 73.9),
    "CNN": (75.9, 77.4),
    "RNN": (63.2, 64.8),
    "GRNN": (80.1, 80.7),
    "Bidirectional GRNN": (83.6, 83.4),
    "Bidirectional GRNN with attention": (84.1, 83.9),
    "Paragraph Vector": (76.1, 77.6),
}


def _methods(*figures: Pair | None) -> dict[str, Pair]:
    names = ("SVM", "Logistic", "Neural", "Integrated")
    return {name: pair for name, pair in zip(names, figures, strict=True) if pair}


THREE_WAY = "Hotel, three-way"
CUSTOMER_CROWD = "Hotel, customer / crowd worker"
CUSTOMER_EMPLOYEE = "Hotel, customer / employee"
EMPLOYEE_CROWD = "Hotel, employee / crowd worker"
RESTAURANT, DOCTOR, UNSEEN_HOTELS = "Restaurant", "Doctor", "op_spam, unseen hotels"
TO_RESTAURANT, TO_DOCTOR = "Hotel to restaurant", "Hotel to doctor"

#: Their Tables 3 and 4. The SVM rows are those that they quote from Li et al. 2014.
DECEPTION = {
    THREE_WAY: _methods((66.4, 67.3), (66.5, 67.6), (78.9, 74.7), (81.3, 77.4)),
    CUSTOMER_CROWD: _methods((81.8, 82.6), (82.4, 83.5), (84.1, 84.2), (86.1, 86.0)),
    CUSTOMER_EMPLOYEE: _methods((79.9, 80.9), (79.4, 80.6), (84.8, 82.4), (87.2, 84.7)),
    EMPLOYEE_CROWD: _methods((76.2, 78.0), (76.2, 78.5), (91.1, 87.9), (92.8, 90.4)),
    RESTAURANT: _methods((81.7, 82.2), (82.5, 82.7), (84.8, 85.0), (87.1, 87.0)),
    DOCTOR: _methods((74.5, 73.5), (74.4, 72.9), (75.3, 73.4), (76.3, 74.5)),
    TO_RESTAURANT: _methods((78.5, 77.8), None, (81.9, 81.0), (83.7, 82.6)),
    TO_DOCTOR: _methods((55.0, 61.7), None, (56.1, 66.3), (57.3, 67.6)),
}
TARGET_ACCURACY = {
    THREE_WAY: 90,
    CUSTOMER_CROWD: 93,
    CUSTOMER_EMPLOYEE: 95,
    EMPLOYEE_CROWD: 96,
    RESTAURANT: 91,
    DOCTOR: 91,
    UNSEEN_HOTELS: 92,
    TO_RESTAURANT: 87,
    TO_DOCTOR: 79,
}

#: Jin et al.'s Table 1 (e-liquids) and Table 2 (restaurants): MAE and R².
JUICEDB: dict[str, Pair] = {
    "PredictMean": (0.778, 0.0),
    "BoW": (0.645, 0.322),
    "ParagraphVector": (0.696, 0.190),
    "Aspects": (0.659, 0.291),
    "Skip": (0.597, 0.416),
    "BoW+Aspects": (0.616, 0.386),
    "ParagraphVector+Aspects": (0.603, 0.412),
    "Skip+Aspects": (0.548, 0.512),
    "Skip+Aspects*": (0.517, 0.555),
}
TRIPADVISOR: dict[str, Pair] = {
    "PredictMean": (0.614, 0.0),
    "BoW": (0.535, 0.165),
    "ParagraphVector": (0.535, 0.153),
    "Aspects": (0.588, 0.043),
    "Skip": (0.477, 0.322),
    "BoW+Aspects": (0.531, 0.187),
    "ParagraphVector+Aspects": (0.522, 0.191),
    "Skip+Aspects": (0.473, 0.344),
    "Skip+Aspects*": (0.476, 0.308),
}
TARGET_MAE = {"vape": 0.21, "restaurant": 0.16, "hotel": 0.32, "beer": 0.24}
