//! Tests csv-core 0.1.12 against its docs: input in pieces, full buffers, and the writer's dialects and quote styles.
//! Put this file at `tests/states.rs` in the crate, add a `[[test]]` section with `name = "states"` to its
//! `Cargo.toml` (which sets `autotests = false`), and run `cargo test --test states`.

use csv_core::{
    QuoteStyle, ReadFieldResult, ReadRecordResult, Reader, ReaderBuilder, Terminator, WriteResult, Writer,
    WriterBuilder,
};

const DFA: bool = false;
const NFA: bool = true;

// Cut inside a comment, and between an escape and the quote that it escapes.
const PIECES: [&str; 3] = ["# no", "te,\"\n\"\\", "\"a\",b\n"];

fn reader(engine: bool) -> Reader {
    ReaderBuilder::new()
        .nfa(engine)
        .comment(Some(b'#'))
        .escape(Some(b'\\'))
        .build()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap()
}

fn fields(rdr: &mut Reader, pieces: &[&str]) -> Vec<String> {
    let (mut found, mut field, mut out) = (vec![], String::new(), [0; 64]);
    for piece in pieces.iter().chain(&["", ""]) {
        let mut input = piece.as_bytes();
        loop {
            let (res, nin, nout) = rdr.read_field(input, &mut out);
            input = &input[nin..];
            field += &text(&out[..nout]);
            match res {
                ReadFieldResult::Field { .. } => found.push(std::mem::take(&mut field)),
                ReadFieldResult::End => return found,
                _ => {}
            }
            if input.is_empty() {
                break;
            }
        }
    }
    panic!("the reader never reported `End`");
}

fn record(builder: &WriterBuilder, fields: &[&str]) -> String {
    let (mut wtr, mut out, mut n) = (builder.build(), [0; 128], 0);
    for (i, field) in fields.iter().enumerate() {
        if i > 0 {
            n += wtr.delimiter(&mut out[n..]).1;
        }
        n += wtr.field(field.as_bytes(), &mut out[n..]).2;
    }
    n += wtr.terminator(&mut out[n..]).1;
    text(&out[..n])
}

#[test]
fn read_field_resumes_in_comment_and_escape() {
    for engine in [DFA, NFA] {
        let mut rdr = reader(engine);
        assert_eq!(fields(&mut rdr, &PIECES), ["\"a", "b"]);
        assert_eq!(rdr.read_field(b"", &mut [0]), (ReadFieldResult::End, 0, 0));
    }
}

#[test]
fn read_field_ignores_unterminated_last_comment() {
    for engine in [NFA, DFA] {
        assert_eq!(fields(&mut reader(engine), &["a\n# note"]), ["a"], "nfa: {}", engine);
    }
}

#[test]
fn read_record_resumes_in_comment_and_escape() {
    use ReadRecordResult::*;
    for engine in [DFA, NFA] {
        let (mut rdr, mut out, mut ends) = (reader(engine), [0; 8], [0; 4]);
        for piece in &PIECES[..2] {
            assert_eq!(
                rdr.read_record(piece.as_bytes(), &mut out, &mut ends),
                (InputEmpty, piece.len(), 0, 0)
            );
        }
        assert_eq!(
            rdr.read_record(PIECES[2].as_bytes(), &mut out, &mut ends),
            (Record, 6, 3, 2)
        );
        assert_eq!((&out[..3], &ends[..2]), (&b"\"ab"[..], &[2, 3][..]));
        for _ in 0..2 {
            assert_eq!(rdr.read_record(b"", &mut out, &mut ends), (End, 0, 0, 0));
        }
    }
}

#[test]
fn read_record_ignores_unterminated_last_comment() {
    use ReadRecordResult::*;
    for engine in [NFA, DFA] {
        let mut rdr = reader(engine);
        assert_eq!(
            rdr.read_record(b"# note", &mut [0; 8], &mut [0; 4]),
            (InputEmpty, 6, 0, 0)
        );
        assert_eq!(
            rdr.read_record(b"", &mut [0; 8], &mut [0; 4]),
            (End, 0, 0, 0),
            "nfa: {}",
            engine
        );
    }
}

#[test]
fn reader_loses_nothing_to_empty_buffers() {
    use ReadRecordResult::*;
    for engine in [DFA, NFA] {
        let (mut rdr, mut out, mut ends) = (reader(engine), [0; 8], [0; 4]);
        assert_eq!(rdr.read_field(b"ab", &mut []), (ReadFieldResult::OutputFull, 0, 0));
        assert_eq!(rdr.read_record(b"ab", &mut [], &mut ends), (OutputFull, 0, 0, 0));
        assert_eq!(rdr.read_record(b"ab", &mut out, &mut []), (OutputEndsFull, 0, 0, 0));
        assert_eq!(rdr.read_record(b"ab", &mut out, &mut ends), (InputEmpty, 2, 2, 0));
        assert_eq!(rdr.read_record(b"", &mut out[2..], &mut []), (OutputEndsFull, 0, 0, 0));
        assert_eq!(rdr.read_record(b"", &mut out[2..], &mut ends), (Record, 0, 0, 1));
        assert_eq!(&out[..ends[0]], b"ab");
    }
}

#[test]
fn end_is_only_returned_for_empty_input() {
    for engine in [DFA, NFA] {
        let mut rdr = reader(engine);
        assert_eq!(rdr.read_field(b"", &mut [0; 8]).0, ReadFieldResult::End);
        assert_ne!(
            rdr.read_field(b"a\n", &mut [0; 8]).0,
            ReadFieldResult::End,
            "nfa: {}",
            engine
        );
    }
}

fn check_ends_span_full_buffers(engine: bool) {
    use ReadRecordResult::*;
    let (mut rdr, mut out, mut ends) = (reader(engine), [0; 3], [0; 1]);
    assert_eq!(rdr.read_record(b"abcd,e\n", &mut out, &mut ends), (OutputFull, 3, 3, 0));
    assert_eq!(&out, b"abc");
    assert_eq!(
        rdr.read_record(b"d,e\n", &mut out, &mut ends),
        (OutputEndsFull, 2, 1, 1)
    );
    assert_eq!((out[0], ends), (b'd', [4]));
    assert_eq!(rdr.read_record(b"e\n", &mut out, &mut ends), (Record, 2, 1, 1));
    assert_eq!((out[0], ends), (b'e', [5]));
}

#[test]
fn ends_span_full_buffers_dfa() {
    check_ends_span_full_buffers(DFA);
}

#[test]
fn ends_span_full_buffers_nfa() {
    check_ends_span_full_buffers(NFA);
}

#[test]
fn cloned_reader_reads_like_the_original() {
    assert_eq!(fields(&mut Reader::new().clone(), &["a,b\n"]), ["a", "b"]);
}

#[test]
fn writer_uses_the_configured_dialect() {
    let mut builder = WriterBuilder::default();
    builder
        .delimiter(b';')
        .terminator(Terminator::CRLF)
        .quote(b'\'')
        .escape(b'!');
    let row = ["a,\"b", "c;d", "it's"];
    assert_eq!(record(&builder, &row), "a,\"b;'c;d';'it''s'\r\n");
    assert_eq!(record(builder.double_quote(false), &row), "a,\"b;'c;d';'it!'s'\r\n");
}

#[test]
fn writer_resumes_after_output_full() {
    type Step = fn(&mut Writer, &mut [u8]) -> (WriteResult, usize);
    // Too little room comes first, to be refused; an empty record then needs two rounds, for `""` and for CRLF.
    fn retry(wtr: &mut Writer, step: Step) -> String {
        let mut written = String::new();
        for room in [0, 1, 2, 2] {
            let mut out = vec![0; room];
            let (res, n) = step(wtr, &mut out);
            written += &text(&out[..n]);
            if res == WriteResult::InputEmpty {
                return written;
            }
        }
        panic!("two bytes were not enough");
    }
    let cases: [(&str, Step, &str); 5] = [
        (",", Writer::delimiter, "\",\","),
        (",", Writer::terminator, "\",\"\r\n"),
        (",", Writer::finish, "\",\""),
        ("", Writer::terminator, "\"\"\r\n"),
        ("", Writer::finish, "\"\""),
    ];
    for (field, step, expected) in cases {
        let (mut wtr, mut out) = (WriterBuilder::new().terminator(Terminator::CRLF).build(), [0; 8]);
        if !field.is_empty() {
            assert_eq!(wtr.field(field.as_bytes(), &mut []), (WriteResult::OutputFull, 0, 0));
        }
        let n = wtr.field(field.as_bytes(), &mut out).2;
        assert_eq!(text(&out[..n]) + &retry(&mut wtr, step), expected);
    }
}

#[test]
fn special_byte_is_quoted_anywhere_in_a_long_field() {
    // The writer scans eight bytes at a time: this is two such blocks and a tail.
    let plain = "x".repeat(19);
    assert_eq!(record(&WriterBuilder::new(), &[&plain]), format!("{}\n", plain));
    for at in 0..plain.len() {
        let mut field = plain.clone();
        field.replace_range(at..=at, ",");
        assert_eq!(record(&WriterBuilder::new(), &[&field]), format!("\"{}\"\n", field));
    }
}

#[test]
fn always_and_never_ignore_the_contents() {
    let row = ["1", "", "a,b"];
    assert_eq!(
        record(WriterBuilder::new().quote_style(QuoteStyle::Always), &row),
        "\"1\",\"\",\"a,b\"\n"
    );
    assert_eq!(
        record(WriterBuilder::new().quote_style(QuoteStyle::Never), &row),
        "1,,a,b\n"
    );
}

#[test]
fn never_does_not_quote_a_lone_empty_field() {
    assert_eq!(record(WriterBuilder::new().quote_style(QuoteStyle::Never), &[""]), "\n");
}

#[test]
fn custom_terminator_and_escape_force_quotes() {
    assert_eq!(
        record(WriterBuilder::new().terminator(Terminator::Any(b'|')), &["a|b", "c"]),
        "\"a|b\",c|"
    );
    assert_eq!(record(&WriterBuilder::new(), &["a\\b"]), "a\\b\n");
    assert!(WriterBuilder::new().double_quote(false).build().should_quote(b"a\\b"));
}

#[test]
fn escape_byte_survives_a_round_trip() {
    let row = ["a\\b", "c\\", "d"];
    let csv = record(WriterBuilder::new().double_quote(false), &row);
    let mut rdr = ReaderBuilder::new().double_quote(false).escape(Some(b'\\')).build();
    assert_eq!(fields(&mut rdr, &[&csv]), row, "written as {}", csv);
}
