import csv
import io
from random import Random

import numpy as np
import pandas as pd
import pytest

import zwidgets as zw
from zwidgets import batch
from zwidgets.batch import plain_cells
from zwidgets.batch.spreadsheet import read_sheet

LANDMARKS = "file,base_x,base_y,tip_x,tip_y\nfeuille é.png,1.5,20,30.25,21\n"
TRICKS = [
    "=1+1",
    "+a",
    "-a.png",
    "@x",
    " =1",
    "\t=1",
    "a;=1",
    'a,"=1',
    "a\n=1",
    "'=1",
    "007",
    "1e5",
]


@pytest.fixture(scope="module")
def table():
    labels = np.random.default_rng(0).integers(0, len(TRICKS) + 1, (20, 20))
    return zw.measure_regions(labels, -labels / 7, order=2).assign(file=TRICKS)


def test_text_stays_text_whichever_way_a_spreadsheet_splits(table):
    text = batch.encode_table(table[["file"]]).decode()
    for delimiter in ",;\t":
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE)[: 1 + (delimiter != ",")]:
            rows = csv.reader(io.StringIO(text), delimiter=delimiter, quoting=quoting)
            cells = [cell.strip() for row in rows for cell in row]
            assert not [cell for cell in cells if cell.startswith(tuple("=+-@01"))]


def test_a_table_comes_back(table, tmp_path):
    batch.write_table(table.assign(note="señal"), tmp_path / "t.csv")
    back = batch.read_table(tmp_path / "t.csv")
    pd.testing.assert_frame_equal(back, table.assign(note="señal"), check_dtype=False, rtol=1e-9)
    assert np.allclose(batch.rebuild(back.iloc[3]), batch.rebuild(table.iloc[3]))
    assert pd.read_csv(tmp_path / "t.csv")["mean_intensity"].max() < 0  # numbers stay numbers
    with pytest.raises(FileExistsError):
        batch.write_table(table, tmp_path / "t.csv")


def test_a_table_saved_with_semicolons_and_decimal_commas(table):
    table = table.drop(columns="file")
    saved = table.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
    back = batch.read_table(saved.replace("True", "WAHR").encode("utf-8-sig"))
    pd.testing.assert_frame_equal(back, table, check_dtype=False)


def test_a_cut_table_is_refused(table):
    with pytest.raises(ValueError, match=r"line 13: .* damaged"):
        batch.read_table(batch.encode_table(table.drop(columns="file"))[:-250])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + LANDMARKS.replace("\n", "\r\n"),
        LANDMARKS.replace("\n", "\r"),
        LANDMARKS.replace(",", "\t"),
        LANDMARKS.replace(",", " , "),
        "sep=;\n" + LANDMARKS.replace(",", ";").replace("1.5", "1,5").replace(".25", ",25"),
        "Leaves, May\n,,,,\n" + LANDMARKS.replace("\n", ",,\n") + ",,,,\n\n",
        LANDMARKS.replace("base_x", "Base X").replace("file", '"FILE"'),
    ],
)
def test_landmarks_as_people_save_them(text):
    assert batch.read_landmarks(text.encode()).to_numpy().tolist() == [
        ["feuille é.png", 1.5, 20, 30.25, 21]
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (LANDMARKS.encode("cp1252"), "UTF-8"),
        (LANDMARKS.encode("utf-16"), "UTF-8"),
        (b"", "no header"),
        (LANDMARKS.replace("1.5", "1,5").encode(), "line 2: it has 6 cells"),
        (LANDMARKS.replace("1.5", '"1,500"').encode(), "thousands"),
        (b"base_x;base_y;tip_x;tip_y\n1,500;2;3;4", "thousands"),
        (LANDMARKS.replace("1.5", "1 May").encode(), "line 2: base_x is '1 May'"),
        (LANDMARKS.replace("1.5", "").encode(), "line 2: base_x"),
        (LANDMARKS.replace("30.25,21", "1.5,20").encode(), "differ"),
        (LANDMARKS.replace("file", "tip_x").encode(), "two columns"),
    ],
)
def test_doubtful_landmarks_are_refused(data, cause):
    with pytest.raises(ValueError, match=cause):
        batch.read_landmarks(data)


@pytest.mark.parametrize("saving", [{}, {"sep": ";", "decimal": ","}, {"float_format": "%.10g"}])
def test_numbers_are_read_to_the_last_bit(table, saving, monkeypatch):
    monkeypatch.setattr(plain_cells, "_PIECE", 7)
    random = np.random.default_rng(0)
    names = [name for name in table if "phase" in name]
    values = random.normal(size=(60, len(names))) * 10.0 ** random.integers(-30, 30, (60, 1))
    values[:, 0] = -0.0
    many = pd.concat([table] * 5).drop(columns="file").assign(note=['a\n"b"', "NA", ""] * 20)
    many[names] = values
    back = batch.read_table(many.to_csv(index=False, **saving).encode())
    written = np.strings.mod(saving.get("float_format", "%.17g"), values).astype(object)
    assert back[names].to_numpy().tobytes() == written.astype(float).tobytes()
    assert back["note"].tolist() == many["note"].tolist()


def test_the_compiled_parser_reads_what_the_csv_module_does():
    def read(data, *choose):
        try:
            sheet = read_sheet(data, ["a", "b", "c"], *choose)
            was_plain.append(sheet.columns["a"].dtype == float)
            return repr([v.tolist() for v in sheet.numbers("ac").values()]), sheet.texts("b")
        except ValueError as error:
            return str(error)

    odd = ["", " ", "NA", "True", "inf", "1e", "1_0", "-0", "1,5", "1,234", "1.234", "0,12345"]
    odd += ['"1,5"', '" 2"', "2 ", 'a"b', '"a\n\nb"', '"', "1\0", "é", "a", "'=1"]
    random, was_plain = Random(0), []
    for _ in range(600):
        delimiter, end = random.choice(",;\t"), random.choice(["\n", "\r\n", "\r"])
        cells = [random.choice(["7", "0.12345", "0,12345"])] * 100 + odd
        rows = [random.choices(cells, k=random.choice([3] * 12 + [0, 1, 4])) for _ in range(3)]
        data = end.join(map(delimiter.join, ["abc", *rows])).encode()
        assert read(data, lambda names: ["a", "c"]) == read(data), data
    assert sum(was_plain) > 150


@pytest.mark.parametrize(("column", "cell"), [("area", "True"), ("area", ""), ("label", 1.5)])
def test_a_wrong_cell_is_quoted_with_its_line(table, column, cell):
    saved = table.drop(columns="file").assign(**{column: cell}).to_csv(index=False)
    with pytest.raises(ValueError, match=f"line 4: {column} is '{cell}'"):
        batch.read_table(("Title\n" + saved.replace("\n", "\n\n", 1)).encode())


def test_added_columns_with_our_names_are_all_kept(table):
    back = batch.read_table(
        batch.encode_table(table.assign(field_of_view="a", my_field_of_view="b"))
    )
    assert back.iloc[0, -2:].to_dict() == {"my_my_field_of_view": "a", "my_field_of_view": "b"}
