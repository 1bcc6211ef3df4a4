use std::io::{Cursor, Read, Write};

use calamine::{Data, Reader, Xlsx};
use gavel_table::{Choices, Format, ReadOptions, Table, TableError, suggest_text_column};
use rust_xlsxwriter::{Format as Style, Formula, Workbook};
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{read, read_with, refusal, saved};

pub fn workbook(sheets: &[(&str, &[&[&str]])]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for (name, rows) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        for (at, row) in (0..).zip(*rows) {
            sheet.write_row(at, 0, row.iter().copied()).unwrap();
        }
    }
    workbook.save_to_buffer().unwrap()
}

/// The first worksheet, as calamine alone reads it.
pub fn values(bytes: &[u8]) -> Vec<Vec<Data>> {
    let range = Xlsx::new(Cursor::new(bytes))
        .unwrap()
        .worksheet_range_at(0)
        .unwrap()
        .unwrap();
    range.rows().map(<[Data]>::to_vec).collect()
}

pub fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    let names: Vec<String> = archive
        .file_names()
        .map(|name| name.unwrap().to_string())
        .collect();
    for name in names {
        let mut part = String::new();
        archive
            .by_name(&name)
            .unwrap()
            .read_to_string(&mut part)
            .unwrap();
        copy.start_file(name, SimpleFileOptions::default()).unwrap();
        copy.write_all(part.replace(old, new).as_bytes()).unwrap();
    }
    copy.finish().unwrap().into_inner()
}

/// 45,322 is 31 January 2024 in the 1900 system.
fn typed() -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet
        .write_row(0, 0, "a b c d e f g h i j k".split(' '))
        .unwrap();
    let code = |code| Style::new().set_num_format(code);
    let numbers = [
        (7.0, code("000")),
        (0.1 + 0.2, Style::new()),
        (0.07, code("0%")),
        (-12.5, code("#,##0.00")),
        (45_322.0, Style::new().set_num_format_index(14)),
        (45_322.75, code("dd/mm/yyyy hh:mm")),
        (0.5, code("hh:mm")),
        (1.5, code("[h]:mm")),
    ];
    for (column, (value, style)) in (0..).zip(numbers) {
        sheet
            .write_number_with_format(1, column, value, &style)
            .unwrap();
    }
    sheet.write_boolean(1, 8, true).unwrap();
    sheet.write_string(1, 9, "12").unwrap();
    sheet
        .write_formula(1, 10, Formula::new("=2+3").set_result("5"))
        .unwrap();
    workbook.save_to_buffer().unwrap()
}

#[test]
fn numbers_dates_and_booleans_come_back() {
    let sheet = read(Format::Xlsx, typed()).unwrap();
    let shown = "007|0.3|7%|-12.5|2024-01-31|2024-01-31 18:00:00|12:00:00|36:00:00|TRUE|12|5";
    assert_eq!(sheet.texts()[1].join("|"), shown);
    let written = sheet.write(Format::Xlsx);
    assert_eq!(values(&written), values(&typed()));
    assert_eq!(read(Format::Xlsx, written).unwrap().rows, sheet.rows);
    assert_eq!(
        sheet.write_text(Format::JsonLines).trim(),
        r#"{"a":"007","b":0.30000000000000004,"c":0.07,"d":-12.5,"e":"2024-01-31","f":"2024-01-31 18:00:00","g":"12:00:00","h":"36:00:00","i":true,"j":"12","k":5}"#
    );
}

#[test]
fn dates_of_the_1904_system_stay_the_same_days() {
    let mac = replaced(&typed(), "<workbookPr ", "<workbookPr date1904=\"1\" ");
    let sheet = read(Format::Xlsx, replaced(&mac, "45322", "43860")).unwrap();
    assert_eq!(sheet.rows, read(Format::Xlsx, typed()).unwrap().rows);
}

#[test]
fn notes_and_titles_are_passed_over() {
    let notes: &[&[&str]] = &[&["Exported on Monday"]];
    let data: &[&[&str]] = &[
        &["Tickets"],
        &[],
        &["", "id", "text"],
        &[],
        &["", "007", "Late"],
    ];
    let bytes = workbook(&[("Read me", notes), ("Empty", &[]), ("Data", data)]);
    assert_eq!(
        read(Format::Xlsx, bytes).unwrap().texts(),
        [["id", "text"], ["007", "Late"]]
    );
}

#[test]
fn several_tables_are_a_choice() {
    let bytes = workbook(&[
        ("May", &[&["a", "b"], &["1", "x"]]),
        ("June", &[&["a", "b"], &["2", "y"]]),
    ]);
    let both = Some(Choices::Worksheet(vec!["May".into(), "June".into()]));
    assert_eq!(refusal(Format::Xlsx, &bytes).choices(), both);
    let chosen = |name: &str| {
        let options = ReadOptions {
            worksheet: Some(name.into()),
            ..ReadOptions::default()
        };
        read_with(Format::Xlsx, &bytes, &options)
    };
    assert_eq!(chosen("june").unwrap().texts()[1], ["2", "y"]);
    assert_eq!(chosen("July").unwrap_err().choices(), both);
}

#[test]
fn other_kinds_of_workbook_are_named() {
    let compound = |stream| {
        let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
        file.create_stream(stream)
            .unwrap()
            .write_all(b"...")
            .unwrap();
        file.flush().unwrap();
        file.into_inner().into_inner()
    };
    assert!(matches!(
        refusal(Format::Xlsx, compound("/EncryptedPackage")),
        TableError::Password
    ));
    assert!(matches!(
        refusal(Format::Xlsx, compound("/Workbook")),
        TableError::OldWorkbook
    ));
    assert!(matches!(
        refusal(Format::Xlsx, "id,text\n1,Late\n"),
        TableError::BadWorkbook
    ));
    assert!(matches!(
        refusal(Format::Xlsx, &typed()[..2000]),
        TableError::BadWorkbook
    ));
}

fn opened(bytes: &[u8]) -> Table {
    Table::open(saved(bytes).path(), Format::Xlsx, &ReadOptions::default()).unwrap()
}

#[test]
fn every_row_of_a_merge_has_its_value_and_a_header_may_have_levels() {
    let mut workbook = Workbook::new();
    let (sheet, plain) = (workbook.add_worksheet(), Style::new());
    sheet.merge_range(0, 0, 0, 2, "June", &plain).unwrap();
    sheet.merge_range(1, 0, 2, 0, "team", &plain).unwrap();
    sheet.merge_range(1, 1, 1, 2, "Ticket", &plain).unwrap();
    sheet.write_row(2, 1, ["no", "said"]).unwrap();
    sheet.merge_range(3, 0, 5, 0, "billing", &plain).unwrap();
    for (row, id) in [(3, "1"), (4, "2"), (6, "3")] {
        sheet.write_row(row, 1, [id, "Late"]).unwrap();
    }
    let sheet = read(Format::Xlsx, workbook.save_to_buffer().unwrap()).unwrap();
    let rows = Vec::from_iter(sheet.texts().iter().map(|row| row.join(" ")));
    assert_eq!(
        rows,
        [
            "team no said",
            "billing 1 Late",
            "billing 2 Late",
            " 3 Late"
        ]
    );
}

#[test]
fn a_hidden_column_is_never_suggested() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 1, ["said", "notes"]).unwrap();
    sheet
        .write_row(1, 1, ["Late", "A much longer remark"])
        .unwrap();
    sheet.set_column_hidden(2).unwrap();
    let table = opened(&workbook.save_to_buffer().unwrap());
    let (columns, hidden) = (table.columns().to_vec(), table.hidden_columns().to_vec());
    let rows = Vec::from_iter(table.map(Result::unwrap));
    assert_eq!(suggest_text_column(&columns, &rows, &hidden), Some(0));
}

#[test]
fn formulas_without_values_are_told_of() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["text", "length"]).unwrap();
    sheet.write(1, 0, "Late").unwrap();
    sheet.write_formula(1, 1, "=LEN(A2)").unwrap();
    let zero = workbook.save_to_buffer().unwrap();
    let result = |value| replaced(&zero, "</f><v>0</v>", &format!("</f>{value}"));
    for bytes in [result("<v>0</v>"), result("<v/>"), result("")] {
        assert!(opened(&bytes).left_out().unwrap().contains("(1 in all)"));
    }
    assert_eq!(opened(&result("<v>4</v>")).left_out(), None);
    let calculated = replaced(&zero, r#"fullCalcOnLoad="1""#, "");
    assert_eq!(opened(&calculated).left_out(), None);
}
