"""Rosters as people save them, and CSV as spreadsheets read it."""

import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.roster import Student, read_roster, safe_id
from autograder.classroom.sheets import csv_bytes
from autograder.problem import Problem

WESTERN = [["Student ID", "Name", "E-mail"], ["007", "Müller, José", "jm@example.org"], ["012", "Zoë Lefèvre", ""]]
JAPANESE = [["学籍番号", "氏名", "メールアドレス"], ["007", "山田 太郎", "ty@example.org"], ["012", "髙橋 花子", ""]]


def saved(tmp_path, rows, encoding="utf-8", delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    (tmp_path / "roster.csv").write_bytes(text.getvalue().encode(encoding))
    return tmp_path / "roster.csv"


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    ("rows", "encoding"),
    [
        (WESTERN, "utf-8"),
        (WESTERN, "utf-8-sig"),
        (WESTERN, "utf-16"),
        (WESTERN, "cp1252"),
        (JAPANESE, "cp932"),
        (JAPANESE, "utf-8"),
    ],
)
@pytest.mark.parametrize("untidy", [False, True])
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, rows, encoding, delimiter, untidy):
    expected = [tuple(row) for row in rows[1:]]
    if untidy:
        rows = [
            ["Statistics, spring"],
            [],
            [f" {cell.upper()} " for cell in rows[0]],
            rows[1],
            ["", "", ""],
            rows[2][:2],
        ]
    assert [(s.id, s.name, s.email) for s in read_roster(saved(tmp_path, rows, encoding, delimiter))] == expected


def test_a_workbook_with_numbers_and_two_name_columns(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Last name", "First name", "ID"], ["Lee", "Ann", 20270001.0]]:
        book.active.append(row)
    book.save(tmp_path / "roster.xlsx")
    assert read_roster(tmp_path / "roster.xlsx") == [Student("20270001", "Ann Lee")]


def test_valid_utf_8_is_never_taken_for_another_encoding(tmp_path):
    rows = [["id", "name"], ["1", "Vaë Fübâ-Fiçfâvö"], ["2", "Zoë Ørn"]]
    assert [student.name for student in read_roster(saved(tmp_path, rows))] == [rows[1][1], rows[2][1]]


def test_other_forms_of_lms_export_are_rosters(tmp_path):
    canvas = [["LastName", "FirstName", "ID", "Section"], ["Points Possible", "", "", ""], ["Lee", "Ann", "101", "A"]]
    assert read_roster(saved(tmp_path, canvas)) == [Student("101", "Ann Lee", "", "101")]
    moodle = [["Identificador", "Dirección de correo"], ["Participante12", "ann@example.org"]]
    assert [(s.id, s.aliases) for s in read_roster(saved(tmp_path, moodle))] == [("ann@example.org", ("moodle:12",))]


def test_a_canvas_export_is_a_roster(tmp_path):
    rows = [
        ["Student", "ID", "SIS User ID", "Section"],
        ["    Points Possible", "", "", ""],
        ["Lee, Ann", "101", "007", "A"],
    ]
    assert read_roster(saved(tmp_path, rows)) == [Student("101", "Lee, Ann", "", "101", ("007",))]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([["007", "Ann"]], "heading row"),
        ([["id", "name"], ["1", "Ann"], ["1", "Bob"]], "two students"),
        ([["name"], ["Ann"], ["Ann"]], "two students"),
        ([["id", "name"], ["", "Ann"]], "no id"),
        ([["id"], ["2.027E+11"]], "rounded"),
        ([], "empty"),
    ],
)
def test_an_unusable_roster_names_the_cause(tmp_path, rows, words):
    with pytest.raises(Problem, match=words):
        read_roster(saved(tmp_path, rows))


@given(st.text("=+-@ \t\r\n,\"'aé李01", max_size=6))
def test_a_cell_survives_and_is_no_formula(text):
    ((back, _),) = csv.reader(io.StringIO(csv_bytes([[text, 1]]).decode("utf-8-sig"), newline=""))
    assert back in (text, f"'{text}")
    assert not back.lstrip().startswith(("=", "+", "@", "-")) or not back.strip("-,01")


@given(st.text(min_size=1).filter(str.strip))
def test_any_id_is_one_folder_name(text):
    name = safe_id(text)
    assert name and not name.startswith(".") and not set(name) & set('/\\<>"\0')
