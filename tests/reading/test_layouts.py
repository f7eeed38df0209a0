"""Made-up files in layouts that the rules were not written for."""

import json
import random
from datetime import date

import pytest

from reviewcore.reading import open_reviews

A = "The lid cracked after a week of light use."
B = "Lovely colour, and it arrived two days early."


def table(header, first, second, separator=","):
    def line(cells):
        quoted = (f'"{c}"' if separator in c else c for c in cells.format(A=A, B=B).split("|"))
        return separator.join(quoted) + "\n"

    return "".join(line(cells) for cells in (header, first, second) if cells)


MARCH = date(2024, 3, 15)
LAYOUTS = {
    "yotpo.csv": (
        table(
            "ID|Published|Review Title|Review Content|Review Score|Date|Product ID|Product Title|"
            "Product Description|Display Name|Email|User Type|Comment Content|Thumbs Up|"
            "Sentiment Score",
            "81|true|Cracked|{A}|2|2024-03-15 10:00:00 UTC|771|Jar|A jar of glass with a cork lid "
            "and a long story behind it|Ana R.|ana@example.com|verified_buyer||2|-0.4",
            "82|true|Nice|{B}|5|2024-03-16 10:00:00 UTC|772|Mug|A mug|Bo T.|bo@example.com|"
            "anonymous|Thank you for the kind words|3|0.9",
        ),
        {
            "id": "81",
            "title": "Cracked",
            "rating": 2,
            "reviewer": "Ana R.",
            "product": "Jar",
            "date": MARCH,
        },
    ),
    "loox.csv": (
        table(
            "id|status|rating|email|img|nickname|full_name|review|date|productId|handle|variant|"
            "verified_purchase|orderId|reply|replied_at",
            "x1|Active|2|a@example.com||Ana R.|Ana Roe|{A}|"
            "2024-03-15T09:00:00.000Z|71|jar|Red|TRUE|9||",
            "x2|Active|5|b@example.com||Bo T.|Bo Tan|{B}|2024-03-16T09:00:00.000Z|"
            "72|mug|Tan|FALSE|8||",
        ),
        {
            "id": "x1",
            "rating": 2,
            "reviewer": "Ana R.",
            "product": "jar",
            "date": MARCH,
            "verified": True,
        },
    ),
    "steam.json": (
        json.dumps(
            {
                "success": 1,
                "query_summary": {"num_reviews": 2, "review_score": 8, "review_score_desc": "Good"},
                "reviews": [
                    {
                        "recommendationid": f"15{n}",
                        "author": {"steamid": f"7656119800000000{n}", "num_reviews": 2 + n},
                        "language": "english",
                        "review": text,
                        "timestamp_created": 1710500000,
                        "timestamp_updated": 1720500000,
                        "voted_up": True,
                        "votes_up": 3 - n,
                        "weighted_vote_score": 0.5,
                        "comment_count": 2,
                    }
                    for n, text in enumerate([A, B])
                ],
            }
        ),
        {"id": "150", "rating": None, "reviewer": "76561198000000000", "date": MARCH},
    ),
    "etsy.json": (
        json.dumps(
            [
                {
                    "reviewer": "Ana",
                    "date_reviewed": "03/15/2024",
                    "star_rating": 2,
                    "message": A,
                    "order_id": 31,
                },
                {
                    "reviewer": "Bo",
                    "date_reviewed": "03/02/2024",
                    "star_rating": 5,
                    "message": B,
                    "order_id": 32,
                },
            ],
            indent=2,
        ),
        {"id": None, "rating": 2, "reviewer": "Ana", "date": MARCH},
    ),
    "airbnb.csv": (
        table(
            "listing_id|id|date|reviewer_id|reviewer_name|comments",
            "2818|1191|2024-03-15|10952|Ana|{A}",
            "2818|1771|2024-03-16|12798|Bo|{B}",
        ),
        {"id": "1191", "rating": None, "reviewer": "10952", "product": "2818", "date": MARCH},
    ),
    "fine_food.csv": (
        table(
            "Id|ProductId|UserId|ProfileName|HelpfulnessNumerator|"
            "HelpfulnessDenominator|Score|Time|"
            "Summary|Text",
            "1|B001|A3S|ana|1|2|2|1710500000|Cracked|{A}",
            "2|B002|A1D|bo|3|3|5|1710600000|Nice|{B}",
        ),
        {
            "id": "1",
            "title": "Cracked",
            "rating": 2,
            "reviewer": "A3S",
            "product": "B001",
            "date": MARCH,
        },
    ),
    "clothing.csv": (
        table(
            "|Clothing ID|Age|Title|Review Text|Rating|Recommended IND|Positive Feedback Count|"
            "Division Name|Class Name",
            "0|767|33|Cracked|{A}|2|0|4|General|Dresses",
            "1|1080|34||{B}|5|1|2|Petite|Knits",
        ),
        {
            "id": None,
            "title": "Cracked",
            "rating": 2,
            "reviewer": None,
            "product": "767",
            "label": None,
        },
    ),
    "drugs.tsv": (
        table(
            "uniqueID|drugName|condition|review|rating|date|usefulCount",
            "2064|Madeupol|Acne|{A}|9|15-Mar-24|2",
            "9526|Inventin|Pain|{B}|3|27-Apr-10|4",
            "\t",
        ),
        {"id": "2064", "rating": 9, "rating_scale": (1, 10), "product": "Madeupol", "date": MARCH},
    ),
    "datafiniti.csv": (
        table(
            "id|dateAdded|name|brand|reviews.date|reviews.dateSeen|reviews.id|reviews.numHelpful|"
            "reviews.rating|reviews.text|reviews.title|reviews.userCity|reviews.username",
            "AV1|2020-01-01|Jar|Potts|2024-03-15T00:00:00Z|2024-05-01|r1|2|2|{A}|Cracked|Leeds|ana",
            "AV1|2020-01-01|Jar|Potts|2024-03-16T00:00:00Z|2024-05-01|r2|3|5|{B}|Nice|York|bo",
        ),
        {
            "id": "r1",
            "title": "Cracked",
            "rating": 2,
            "reviewer": "ana",
            "product": "Jar",
            "brand": "Potts",
            "date": MARCH,
        },
    ),
    "play_scraper.csv": (
        table(
            "reviewId|userName|userImage|content|score|thumbsUpCount|reviewCreatedVersion|at|"
            "replyContent|repliedAt|appId",
            "g1|Ana|https://example.com/a|{A}|2|3|4.1|2024-03-15 10:00:00|Sorry, "
            "please write to us "
            "and we will put it right at once|2024-03-17 10:00:00|com.example",
            "g2|Bo|https://example.com/b|{B}|5|1|4.2|2024-03-16 10:00:00|||com.example",
        ),
        {"id": "g1", "rating": 2, "reviewer": "Ana", "product": "com.example", "date": MARCH},
    ),
    "airline.csv": (
        table(
            "Airline Name|Overall_Rating|Review_Title|Review Date|Verified|Review|Date Flown|"
            "Seat Comfort|Food & Beverages|Value For Money|Recommended",
            "Air Madeup|9|Cracked|15th March 2024|True|{A}|February 2024|4.0||3.0|yes",
            "Air Madeup|1|Nice|1st April 2024|False|{B}|March 2024|1.0|2.0|1.0|no",
        ),
        {
            "rating": 9,
            "product": "Air Madeup",
            "date": MARCH,
            "aspects": {"Seat Comfort": 4, "Value For Money": 3},
        },
    ),
    "employers.csv": (
        table(
            "firm|date_review|job_title|overall_rating|work_life_balance|headline|pros|cons",
            "Acme|2024-03-15|Clerk|2|3|Mixed|Good tea|Long hours",
            "Acme|2024-03-16|Cook|5||Fine|Kind people|Cold office",
        ),
        {
            "text": "Good tea\nLong hours",
            "title": "Mixed",
            "rating": 2,
            "product": "Acme",
            "aspects": {"work_life_balance": 3},
        },
    ),
    "survey.csv": (
        table(
            "Timestamp|Email Address|Your name|How would you rate your visit?|"
            "Anything else you would like to tell us?",
            "3/15/2024 10:01:02|a@example.com|Ana|2|{A}",
            "3/16/2024 11:01:02|b@example.com|Bo|5|{B}",
        ),
        {"rating": 2, "reviewer": "Ana", "date": MARCH},
    ),
    "blog_comments.csv": (
        table(
            "comment_ID|comment_post_ID|comment_author|comment_author_email|comment_author_IP|"
            "comment_date|comment_content|comment_karma|comment_parent|rating",
            "11|4|Ana|a@example.com|192.0.2.1|2024-03-15 10:00:00|{A}|0|0|2",
            "12|4|Bo|b@example.com|192.0.2.2|2024-03-16 10:00:00|{B}|0|0|5",
        ),
        {"id": "11", "rating": 2, "reviewer": "Ana", "date": MARCH},
    ),
    "books.csv": (
        table(
            "Title|Author|User_id|review/score|review/summary|review/text",
            "Moss|Ida Made|U1|2.0|Cracked|{A}",
            "Fern|Ida Made|U2|5.0|Nice|{B}",
        ),
        {"title": "Cracked", "rating": 2, "reviewer": "U1", "product": "Moss"},
    ),
    "generated.csv": (
        table("category|rating|label|text_", "Home|2.0|CG|{A}", "Home|5.0|OR|{B}"),
        {"rating": 2, "label": "fake"},
    ),
    "opinion_spam.csv": (
        table(
            "deceptive|hotel|polarity|source|text",
            "truthful|conrad|positive|Web|{A}",
            "deceptive|omni|negative|MTurk|{B}",
        ),
        {"label": "genuine", "product": "conrad"},
    ),
    "films.csv": (
        table("review|sentiment", "{A}|negative", "{B}|positive"),
        {"rating": None, "label": None, "extra": {"sentiment": "negative"}},
    ),
    "french.csv": (
        table(
            "Date de l'avis|Nom du client|Produit|Note|Titre|Commentaire|Réponse|Prix",
            "15 mars 2024|Ana|Pot|2/5|Fêlé|{A}|Désolés|4",
            "1er août 2024|Bo|Tasse|4,5/5|Joli|{B}||3",
            ";",
        ),
        {"title": "Fêlé", "rating": 2, "reviewer": "Ana", "product": "Pot", "date": MARCH},
    ),
    "spanish.csv": (
        table(
            "Fecha|Usuario|Producto|Puntuación|Título|Reseña|Correo",
            "15 de marzo de 2024|Ana|Tarro|2 estrellas|Roto|{A}|a@example.com",
            "2 de abril de 2024|Bo|Taza|5 estrellas|Bien|{B}|b@example.com",
        ),
        {
            "title": "Roto",
            "rating": 2,
            "reviewer": "Ana",
            "product": "Tarro",
            "date": MARCH,
            "extra": {},
        },
    ),
    "chinese.csv": (
        table(
            "用户名|商品名称|评分|评论内容|评论时间",
            "安|罐|★★☆☆☆|{A}|2024年3月15日",
            "波|杯|★★★★★|{B}|2024年3月16日",
        ),
        {"rating": 2, "reviewer": "安", "product": "罐", "date": MARCH},
    ),
    "finnish.csv": (
        table("pvm|arvostelu|tuote", "15.3.2024|{A}|Purkki", "16.3.2024|{B}|Muki", ";"),
        {"date": MARCH},
    ),
    "headerless.csv": (
        table("", "2|{A}|2024-03-15", "5|{B}|2024-03-16"),
        {"rating": 2, "date": MARCH},
    ),
    "headerless_labelled.tsv": (table("", "{A}|0", "{B}|1", "\t"), {"rating": None, "label": None}),
    "one_column.csv": (f"Review\n{A}\n{B}\n", {"rating": None}),
    "one_column_quoted.csv": (f'text\n"{A}"\n"{B}"\n', {"rating": None}),
    "one_column_headerless.csv": (f"{A}\n{B}\n", {"rating": None}),
    "strings.json": (json.dumps([A, B]), {"rating": None}),
    "wrapped_strings.json": (json.dumps({"reviews": [A, B]}), {"rating": None}),
    "rows.json": (json.dumps([["stars", "body"], [2, A], [5, B]]), {"rating": 2}),
    "columns.json": (
        json.dumps({"text": {"0": A, "1": B}, "stars": {"0": 2, "1": 5}}),
        {"rating": 2},
    ),
    "lists.json": (json.dumps({"text": [A, B], "stars": [2, 5]}), {"rating": 2}),
    "split.json": (
        json.dumps({"columns": ["text", "stars"], "data": [[A, 2], [B, 5]]}),
        {"rating": 2},
    ),
    "discussed.json": (
        json.dumps(
            [{"text": t, "tags": ["a", "b"], "comments": [{"body": B * 3}]} for t in (A, B)]
        ),
        {"rating": None},
    ),
    "dump.xml": (
        "<table>"
        + "".join(
            f'<row><field name="body">{t}</field><field name="stars">2</field></row>'
            for t in (A, B)
        )
        + "</table>",
        {"rating": 2},
    ),
    "long_summaries.csv": (
        table("Rate|Review|Summary", "2|Cracked|{A}", "5|Nice|{B}"),
        {"title": "Cracked", "rating": 2},
    ),
    "keyed.json": (
        json.dumps({"r1": {"text": A, "stars": 2}, "r2": {"text": B, "stars": 5}}),
        {"id": "r1", "rating": 2},
    ),
    "by_product.jsonl": (
        "\n".join(
            json.dumps(
                {
                    "name": name,
                    "description": "A long sales text about this fine product, longer than "
                    "a review.",
                    "rating": 4.4,
                    "reviews": [
                        {
                            "author": "Ana",
                            "stars": 2,
                            "body": text,
                            "comments": [{"text": "Same here, mine broke as well."}],
                        }
                    ],
                }
            )
            for name, text in (("Jar", A), ("Mug", B))
        ),
        {"rating": 2, "reviewer": "Ana", "product": "Jar"},
    ),
    "linked_data.json": (
        json.dumps(
            {
                "@type": "Product",
                "name": "Jar",
                "aggregateRating": {"ratingValue": 4.4, "reviewCount": 2},
                "review": [
                    {
                        "@type": "Review",
                        "author": {"@type": "Person", "name": "Ana"},
                        "datePublished": "2024-03-15",
                        "reviewBody": text,
                        "reviewRating": {
                            "ratingValue": "2",
                            "bestRating": "10",
                            "worstRating": "1",
                        },
                    }
                    for text in (A, B)
                ],
            }
        ),
        {"rating": 2, "rating_scale": (1, 10), "reviewer": "Ana", "product": "Jar", "date": MARCH},
    ),
    "app_feed.json": (
        json.dumps(
            {
                "feed": {
                    "title": {"label": "Customer Reviews"},
                    "entry": [
                        {
                            "author": {
                                "name": {"label": "Ana"},
                                "uri": {"label": "https://example.com"},
                            },
                            "updated": {"label": "2024-03-15T01:00:00-07:00"},
                            "im:rating": {"label": "2"},
                            "im:version": {"label": "3"},
                            "id": {"label": f"10{n}"},
                            "title": {"label": "Cracked"},
                            "content": {"label": text, "attributes": {"type": "text"}},
                            "im:voteSum": {"label": "2"},
                        }
                        for n, text in enumerate([A, B])
                    ],
                }
            }
        ),
        {"id": "100", "title": "Cracked", "rating": 2, "reviewer": "Ana", "date": MARCH},
    ),
    "graph.json": (
        json.dumps(
            {
                "data": {
                    "shop": {
                        "reviews": {
                            "edges": [
                                {
                                    "cursor": "c",
                                    "node": {
                                        "id": f"n{n}",
                                        "body": text,
                                        "rating": {"value": 2, "max": 10},
                                        "product": {"title": "Jar"},
                                    },
                                }
                                for n, text in enumerate([A, B])
                            ]
                        }
                    }
                }
            }
        ),
        {"id": "n0", "rating": 2, "rating_scale": (1, 10), "product": "Jar"},
    ),
    "attributes.xml": (
        f'<products><product name="Jar"><review id="7" stars="2" user="Ana">{A}</review></product>'
        f'<product name="Mug"><review id="8" stars="5" user="Bo">{B}</review></product></products>',
        {"id": "7", "rating": 2, "reviewer": "Ana", "product": "Jar"},
    ),
    "syndicated.xml": (
        "<rss><channel><title>Shop</title><description>All of our reviews</description>"
        + "".join(
            f"<item><title>Cracked</title><description>{text}</description>"
            "<pubDate>Fri, 15 Mar 2024 10:00:00 GMT</pubDate><ratings>"
            '<rating name="Fit">3</rating><rating name="Overall">2</rating></ratings></item>'
            for text in (A, B)
        )
        + "</channel></rss>",
        {"title": "Cracked", "date": MARCH, "rating": 2, "aspects": {"Fit": 3}},
    ),
    "flattened.csv": (
        table(
            "text|rating|user/name|placeInfo/name|placeInfo/rating|"
            "subratings/0/name|subratings/0/value",
            "{A}|2|Ana|Inn|4.5|Rooms|3",
            "{B}|5|Bo|Inn|4.5|Value|4",
        ),
        {"rating": 2, "reviewer": "Ana", "product": "Inn", "aspects": {"Rooms": 3}},
    ),
    "packed_aspects.csv": (
        f"text,rating,aspects\n{A},2,\"{{'taste': 3, 'value': 1}}\"\n\"{B}\",5,{{}}\n",
        {"rating": 2, "aspects": {"taste": 3, "value": 1}},
    ),
    "vape.csv": (
        table(
            "review|stars|flavor accuracy|throat hit|value|cloud production|zing|helpful|price|"
            "nicotine_mg|qty",
            "{A}|2|3||1|4|2|2|4|3|2",
            "{B}|5||5|4|0|5|3|5|3|1",
        ),
        {
            "rating": 2,
            "aspects": {"flavor accuracy": 3, "value": 1, "cloud production": 4, "zing": 2},
        },
    ),
    "beer.csv": (
        table(
            "beer/name|beer/ABV|review/appearance|review/aroma|review/overall|review/time|"
            "review/profileName|review/text",
            "Ale|5|4/5|6/10|13/20|1710500000|ana|{A}",
            "Stout|4|2/5|9/10|17/20|1710600000|bo|{B}",
        ),
        {
            "rating": 13,
            "rating_scale": (1, 20),
            "product": "Ale",
            "reviewer": "ana",
            "aspects": {"review/appearance": 4, "review/aroma": 6},
            "aspect_scales": {"review/appearance": (1, 5), "review/aroma": (1, 10)},
        },
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_an_unfamiliar_layout_is_understood(name):
    content, expected = LAYOUTS[name]
    file = open_reviews(content.encode(), name=name)
    first, _ = file
    expected = {"text": A, "aspects": {}} | expected
    assert {field: getattr(first, field) for field in expected} == expected
    assert not file.problems


@pytest.mark.parametrize(
    "name", [n for n in LAYOUTS if n.endswith(".csv") and "headerless" not in n]
)
@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_the_letter_case_of_the_header_changes_nothing(name, case):
    header, rest = LAYOUTS[name][0].split("\n", 1)
    plain = open_reviews(f"{header}\n{rest}".encode(), name=name).layout
    changed = open_reviews(f"{case(header)}\n{rest}".encode(), name=name).layout
    assert {f: c.lower() for f, c in changed.fields.items()} == {
        f: c.lower() for f, c in plain.fields.items()
    }
    assert len(changed.aspects) == len(plain.aspects)


def test_numbers_are_aspects_by_how_they_behave_when_their_names_say_little():
    dice = random.Random(0)
    lines = ["text,rating,price,grip,nights,kudos,shelf,nic,cost"]
    for _ in range(200):
        stars = dice.randint(1, 5)
        near = [min(5, max(1, stars + dice.randint(-1, 1))) for _ in range(2)]
        noise = [dice.randint(1, 5), dice.choice([0, 0, 1, 2, 4]), dice.choice([1, 1, 1, 2]), 5]
        lines.append(",".join(map(str, [A, stars, *near, *noise, dice.choice([2.99, 4.5])])))
    assert list(open_reviews("\n".join(lines).encode()).layout.aspects) == ["price", "grip"]
