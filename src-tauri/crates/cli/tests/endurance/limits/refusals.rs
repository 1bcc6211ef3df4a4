//! Requests past a limit, and at it.

use std::io::Write;

use reqwest::RequestBuilder;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use super::{Bench, FULL_SIZE, MAX_BODY, ONE_THREAD, body, choice, text};
use crate::api::Reply;
use crate::process::Cost;

const MAX_SECONDS: f64 = 1.0;
const MAX_MEGABYTES: f64 = 300.0;
const NEARLY_ALL: usize = MAX_BODY - (64 << 10);
/// The longest state whose tokens are counted and not estimated.
const COUNTED: usize = 12 * 65_536;

const TOO_LARGE: (u16, &str) = (413, "REQUEST_TOO_LARGE");
const NOT_JSON: (u16, &str) = (400, "INVALID_JSON");
const INVALID: (u16, &str) = (422, "INVALID_REQUEST");
const TOO_LONG: (u16, &str) = (422, "INPUT_TOO_LONG");

/// Collects what cost too much, so that one run shows it all.
#[derive(Default)]
struct Costly(Vec<String>);

impl Costly {
    fn note(&mut self, what: &str, (reply, cost): &(Reply, Cost)) {
        println!("{what}: {}, {cost}", reply.status);
        if cost.cpu_seconds >= MAX_SECONDS || cost.megabytes >= MAX_MEGABYTES {
            self.0.push(format!("{what}: {cost}"));
        }
    }

    #[track_caller]
    fn refused(&mut self, what: &str, sent: (Reply, Cost), (status, code): (u16, &str)) {
        self.note(what, &sent);
        sent.0.refused(status, code);
    }
}

fn about(state: &str) -> String {
    body(state, 1, &choice("Which?", 2))
}

fn nested(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

fn list(item: &str, count: usize) -> String {
    format!("[{}{item}]", format!("{item},").repeat(count - 1))
}

fn padded(bytes: usize) -> String {
    let small = about(r#""hello""#);
    " ".repeat(bytes - small.len()) + &small
}

/// Both formats let a stream hold many frames, so this unpacks to 1 GiB.
fn packed(bench: &Bench, encoding: &str) -> RequestBuilder {
    let spaces = vec![b' '; 1 << 20];
    let frame = if encoding == "zstd" {
        zstd::encode_all(&spaces[..], 3).unwrap()
    } else {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
        gzip.write_all(&spaces).unwrap();
        gzip.finish().unwrap()
    };
    let request = bench.request(frame.repeat(1024));
    request.header("content-encoding", encoding)
}

#[tokio::test]
#[ignore = "measures: cargo xtask verify --only limits"]
async fn a_body_past_a_limit_is_refused_at_once() {
    let (bench, mut costly) = (Bench::tiny().await, Costly::default());
    let marked = format!("\u{feff}{}", about(r#""hello""#));
    for legal in [padded(MAX_BODY), about(&nested(127)), marked] {
        bench.send(bench.request(legal)).await.0.ok();
    }

    let mistakes = format!(r#"{{"type":"choice","criteria":{}}}"#, list("0", 255));
    let long_id = body("\"\"", 1, &mistakes).replace("\"0\"", &text("a", NEARLY_ALL));
    let long_type = format!(r#"{{"type":{}}}"#, text("a", NEARLY_ALL));
    let long_name = about("\"\"").replace(":\"model\"", &format!(":{}", text("a", NEARLY_ALL)));
    let noul = r#"{"type":"noul"}"#;
    for (what, body, refusal) in [
        ("a byte too many", padded(MAX_BODY + 1), TOO_LARGE),
        ("129 levels", about(&nested(128)), NOT_JSON),
        ("4 million levels", about(&nested(4_000_000)), NOT_JSON),
        ("4 million values", about(&list("0", 4_000_000)), NOT_JSON),
        (
            "a million objects",
            about(&list(r#"{"a":0}"#, 1_000_000)),
            NOT_JSON,
        ),
        ("257 questions", body("\"\"", 257, noul), INVALID),
        ("256 options", body("\"\"", 1, &choice("", 256)), INVALID),
        ("65,280 mistakes", body("\"\"", 256, &mistakes), INVALID),
        ("255 mistakes under an 8 MB id", long_id, INVALID),
        ("an 8 MB type", body("\"\"", 1, &long_type), INVALID),
        ("an 8 MB model name", long_name, INVALID),
    ] {
        costly.refused(what, bench.send(bench.request(body)).await, refusal);
    }
    for encoding in ["gzip", "zstd"] {
        let sent = bench.send(packed(&bench, encoding)).await;
        costly.refused(&format!("1 GiB in {encoding}"), sent, TOO_LARGE);
    }

    // None of the next three is ever finished, so the refusal cannot have waited for its end.
    let meter = bench.process.meter();
    let mut socket = bench.api.begin_post("/api/decide", 1 << 40, "").await;
    let reply = Reply::read(&mut socket).await;
    costly.refused("1 TiB announced", (reply, meter.read()), TOO_LARGE);

    let head = "POST /api/decide HTTP/1.1\r\nHost: localhost\r\n";
    let chunk = format!("100000\r\n{}\r\n", " ".repeat(1 << 20));
    let chunks = format!(
        "{head}Transfer-Encoding: chunked\r\n\r\n{}",
        chunk.repeat(9)
    );
    let long_head = format!("{head}X-Padding: {}", "a".repeat(1 << 20));
    for (what, sent, status) in [
        ("endless chunks", chunks, 413),
        ("a 1 MiB head", long_head, 431),
    ] {
        let meter = bench.process.meter();
        let mut socket = TcpStream::connect(bench.api.address()).await.unwrap();
        // The server may hang up first.
        let _ = socket.write_all(sent.as_bytes()).await;
        let outcome = (Reply::read(&mut socket).await, meter.read());
        costly.note(what, &outcome);
        assert_eq!(outcome.0.status, status, "{what}");
    }
    bench.still_decides().await;
    assert_eq!(costly.0, [""; 0]);
}

#[tokio::test]
#[ignore = "needs large checkpoints: cargo xtask verify --only limits"]
async fn too_many_tokens_are_refused_at_once() {
    let mut costly = Costly::default();
    for name in FULL_SIZE {
        let bench = Bench::full_size(name, ONE_THREAD).await;
        for (what, piece) in [
            ("one word", "xq"),
            ("words", "my order is late "),
            ("punctuation", "a,"),
            ("Chinese", "订单迟到了"),
            ("ligatures", "ﷺ"),
        ] {
            for bytes in [COUNTED, NEARLY_ALL] {
                let sent = bench.send(bench.request(about(&text(piece, bytes)))).await;
                costly.refused(&format!("{what}, {bytes} bytes"), sent, TOO_LONG);
            }
        }
        let sent = bench.send(bench.request(about(&list("1.5", 490_000))));
        costly.refused("490,000 numbers", sent.await, TOO_LONG);

        // Laya cuts instructions, and has no room for so many options. NLI cuts only the state.
        let question = choice(&"xq".repeat(NEARLY_ALL / 2), 255);
        let sent = bench.send(bench.request(body("\"\"", 1, &question))).await;
        costly.note("8 MB of instructions for 255 options", &sent);
        assert_eq!(sent.0.status, 422);
        bench.still_decides().await;
    }
    assert_eq!(costly.0, [""; 0]);
}
