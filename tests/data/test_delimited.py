import bz2
import gzip
import lzma

import numpy as np
import pytest

from pymoo_fs.data import DataError, cells, delimited, read_table, source

SPELLINGS = {
    "clean": lambda f: f.to_csv(index=False),
    "semicolons": lambda f: f.to_csv(index=False, sep=";"),
    "tabs": lambda f: f.to_csv(index=False, sep="\t"),
    "bars": lambda f: f.to_csv(index=False, sep="|"),
    "spaces": lambda f: f.to_csv(index=False, sep=" ", na_rep="NA"),
    "decimal commas": lambda f: f.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": lambda f: f.to_csv(index=False, decimal=","),
    "all quoted": lambda f: f.to_csv(index=False, quoting=1),
    "single quotes": lambda f: f.to_csv(index=False, quoting=2, quotechar="'"),
    "separator line": lambda f: "sep=:\n" + f.to_csv(index=False, sep=":"),
    "windows line ends": lambda f: f.to_csv(index=False, lineterminator="\r\n"),
    "mac line ends": lambda f: f.to_csv(index=False, lineterminator="\r"),
    "empty rows": lambda f: "\n" + f.to_csv(index=False).replace("\n", "\n\n,,,,\n"),
    "title": lambda f: "Survey of 2024, final\n\n" + f.to_csv(index=False),
    "padded title": lambda f: "Survey,,,,\nBy:,Ann,,,\n" + f.to_csv(index=False),
    "total and note": lambda f: f.to_csv(index=False) + "Total,1,2,,\nSource: a survey\n",
    "joined files": lambda f: f[:20].to_csv(index=False) + f[20:].to_csv(index=False),
    "padding": lambda f: f.to_csv(index=False, sep=";", quoting=2).replace(";", " ; "),
    "question marks": lambda f: f.to_csv(index=False, na_rep="?"),
    "NA": lambda f: f.to_csv(index=False, na_rep="NA"),
    "dashes": lambda f: f.to_csv(index=False, na_rep="-"),
    "trailing column": lambda f: f.to_csv(index=False, lineterminator="\n").replace("\n", ",\n"),
    "pandas index": lambda f: f.to_csv(),
    "filtered pandas index": lambda f: f.set_index(f.index * 3).to_csv(),
    "R row names": lambda f: f.to_csv(index_label=False),
    "NUL padding": lambda f: f.to_csv(index=False).replace("rich", "rich\0"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_table(spelling, read, frame, assert_same):
    assert_same(read(SPELLINGS[spelling](frame)))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_long_files_are_read_as_short_ones_are(spelling, read, frame, assert_same, monkeypatch):
    monkeypatch.setattr(delimited, "_LONG", 0)
    monkeypatch.setattr(cells, "_BATCH_CELLS", 50)
    assert_same(read(SPELLINGS[spelling](frame)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(encoding, read, frame, assert_same):
    assert_same(read(frame.to_csv(index=False).encode(encoding)))


@pytest.mark.parametrize("name", ["größe", "año", "temp °C", "price €", "naïve"])
def test_short_windows_file_keeps_its_accents(name, read):
    assert list(read(f"{name};class\n1;a\n3;b\n".encode("cp1252")).X) == [name]


def test_encoding_option(read):
    content = "вес,class\n1,a\n3,b\n".encode("cp1251")
    data = read(content, encoding="cp1251")
    assert (list(data.X), data.notices) == (["вес"], [])
    assert "If 'âåñ' looks wrong, give its --encoding" in read(content).notices[0]
    with pytest.raises(DataError, match="--encoding"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(suffix, module, read, frame, assert_same):
    content = module.compress(frame.to_csv(index=False).encode())
    data = read(content, f"survey.csv.{suffix}")
    assert_same(data)
    assert data.name == "survey"
    with pytest.raises(DataError, match="cut short"):
        read(content[:-30], f"survey.csv.{suffix}")


def test_aligned_columns(read):
    data = read("  1.5   20 a\n 13.0    4 b\n  2.5    7 a \n", target="last")
    assert data.X.to_numpy().tolist() == [[1.5, 20], [13, 4], [2.5, 7]]


def test_quoted_line_breaks_and_quotes(read):
    data = read('"body\nmass",note,class\n1,"a\nb",x\n5,"say ""hi""",y\n2,6\' tall,x\n')
    assert list(data.X) == ["body mass", "note"]
    assert data.X["note"].tolist() == ["a\nb", 'say "hi"', "6' tall"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "2,000", "7"], [1234.5, 2000, 7]),
        (["1.234,5", "2.000", "7"], [1234.5, 2000, 7]),
        (["1,234,567", "2,001", "7"], [1234567, 2001, 7]),
        (["1.234.567", "2.001", "7"], [1234567, 2001, 7]),
        (["1,234", "0,5", "7"], [1.234, 0.5, 7]),
        (["1,234e3", "0,5", "7"], [1234, 0.5, 7]),
        (["1.234", "2.000", "7"], [1.234, 2, 7]),
        (["1 234 567,5", "2'000", "7"], [1234567.5, 2000, 7]),
        (["$1,200.50", "3 €", "50%"], [1200.5, 3, 0.5]),
        (["\N{MINUS SIGN}2", "(3.5)", "4-"], [-2, -3.5, -4]),
        (["+1E3", ".28", "5."], [1000, 0.28, 5]),
        ([" $-   ", "- €", "$   2.50"], [0, 0, 2.5]),
        (
            ["0.1", "9007199254740993", "2.2250738585072011e-308"],
            [0.1, 2.0**53, 2.225073858507201e-308],
        ),
        (["\uff0d\uff12\uff0e\uff15", "\uff15\uff10\uff05", "1"], [-2.5, 0.5, 1]),
        (["007.5", "012", "3"], [7.5, 12, 3]),
    ],
)
def test_numbers_as_people_write_them(cells, expected, read):
    rows = "".join(f"{cell}\t{label}\n" for cell, label in zip(cells, "aba", strict=True))
    assert read("x\tclass\n" + rows).X["x"].tolist() == expected


@pytest.mark.parametrize(("mark", "other"), [",.", ".,"])
def test_fraction_or_thousands_is_not_guessed(mark, other, read):
    content = f"x;class\n987;a\n1{mark}234;b\n"
    with pytest.raises(DataError, match=r"row 3, column 1 .* --decimal"):
        read(content)
    assert read(content, decimal=mark).X["x"].tolist() == [987, 1.234]
    assert read(content, decimal=other).X["x"].tolist() == [987, 1234]


def test_other_columns_show_the_decimal_mark(read):
    assert read("x;z;class\n987;0,5;a\n1.234;2;b\n").X["x"].tolist() == [987, 1234]


@pytest.mark.parametrize("error", ["#REF!", "#NAME?", "#SPILL!", "#¡VALOR!", "Err:502", "######"])
def test_spreadsheet_errors_are_missing(error, read):
    X = read(f"x,z,class\n1,u,a\n{error},{error},b\n3,v,a\n").X
    assert X.isna().to_numpy().tolist() == [[False] * 2, [True] * 2, [False] * 2]


@pytest.mark.parametrize("separator", ", ")
@pytest.mark.parametrize(
    "labels", [['"MI"', '"HF"'], ['"EU"', '"NA"'], ['"Asia"', '"NA"']], ids=" ".join
)
def test_r_quotes_the_text_na_and_not_a_gap(labels, separator, read):
    rows = [f"{i / 2}{separator}{label}\n" for i, label in enumerate([*labels, "NA"] * 3)]
    data = read(f'"x"{separator}"class"\n' + "".join(rows))
    assert data.y.tolist() == [label.strip('"') for label in labels] * 3


def test_r_row_names_with_dots(read, frame, assert_same):
    names = [f"GSM.{i}.a" for i in range(40)]
    data = read(frame.set_axis(names).to_csv(sep=" ", index_label=False, quoting=2))
    assert_same(data)
    assert data.identifier.tolist() == names


def test_two_separators_that_both_fit(read):
    data = read("mass, kg;size, m;class\n70,5;1,8;a\n61,2;1,6;b\n80,1;1,9;a\n")
    assert data.X["mass, kg"].tolist() == [70.5, 61.2, 80.1]
    assert read("4,5;yes\n-7,1;no\n6,7;yes\n", target="last").X.iloc[0, 0] == 4.5
    content = "p;q,r\n" + "a;b,c\nd;e,f\n" * 3
    with pytest.raises(DataError, match="Both ',' and ';'"):
        read(content, target="last")
    assert read(content, target="last", separator=";").y.name == "q,r"


def test_skip_rows_and_separator(read):
    data = read("1,2,3\nx:z:class\n1:5:a\n4:2:b\n", skip_rows=1, separator=":")
    assert data.X.to_dict("list") == {"x": [1, 4], "z": [5, 2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "empty|No columns|no rows"),
        ("a,b,class\n", "two rows"),
        ("a\n1\n2\n", "--separator"),
        ("a,b,class\n1,2,x\n3,y\n4,5,x\n6,7,y\n", "Row 3 has 2 cell"),
        ("a,b,class\n1,2,x\n3,5,6,y\n4,5,x\n6,7,y\n", "Row 3 has 4 cell"),
        ("a,b,class\n1,2,x\n4,5,y\n6,7", "Row 4 .* cut short"),
        ("a,b,class\n1,2,x\n4,5,y\n6", "Row 4 .* cut short"),
        ("a,b,c,class\n1,2,x\n4,5,y\n6,7,x\n", "4 names, but the rows have 3"),
        ("a,b,class\n1,5,2,x\n1,2,5,y\n6,1,7,x\n", "3 names, but the rows have 4"),
        ('a,b,class\n1,2,x\n3,4,y\n4,5,"y\n6,7,x\n', "quote in line 4"),
        (np.random.default_rng(0).bytes(3000), "not text"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
@pytest.mark.parametrize("long", [0, 1000])
def test_broken_files(content, message, long, read, monkeypatch):
    monkeypatch.setattr(delimited, "_LONG", long)
    with pytest.raises(DataError, match=message):
        read(content)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(DataError, match="no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(DataError, match="folder"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("option", "value"), [("decimal", ";"), ("separator", "::"), ("skip_rows", -1)]
)
def test_bad_option(option, value, read, frame):
    with pytest.raises(DataError, match="--" + option.replace("_", "-")):
        read(frame.to_csv(), **{option: value})


@pytest.mark.parametrize(
    ("unit", "limit"), [("rows", 30), ("columns", 4), ("cells", 100), ("bytes", 500)]
)
def test_limits(unit, limit, read_with, monkeypatch):
    monkeypatch.setattr(source, f"MAX_{unit.upper()}", limit)
    with pytest.raises(DataError, match=f"more than {limit} {unit}"):
        read_with({})


def test_wide_table_of_distinct_integers_loses_nothing(read):
    rng = np.random.default_rng(0)
    X = rng.permuted(np.arange(20 * 20_000).reshape(20, -1), axis=None)
    rows = [[f"ID{j}" for j in range(X.shape[1])], *X.astype(str).tolist()]
    labels = ["class", *"ab" * 10]
    data = read("\n".join(",".join([*row, y]) for row, y in zip(rows, labels, strict=True)))
    np.testing.assert_array_equal(data.X, X)
    assert (data.dropped, data.notices) == ({}, [])
