//! `gavel filter`: the lines of stdin that get yes, unchanged and as they are decided.

use std::io::{self, BufRead, Read};
use std::num::NonZero;
use std::thread;

use gavel_api::{Answer, DecideBatchRequest, DecideBatchResult, DecideRequest, DecideResponse};
use gavel_decision::{Json, ModelName};
use tokio::sync::mpsc;

use crate::error::{Error, Result};
use crate::server::connect;
use crate::terminal::output;

const MAX_LINE_BYTES: usize = 1 << 20;
const MOST_LINES: usize = 128;
/// A batch is sent once it has this much. With one more line, all escaped, it still fits in a request.
const BATCH_BYTES: usize = 256 << 10;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("test").required(true).args(["ask", "preset"])))]
pub struct Args {
    /// A question that is answered yes or no
    #[arg(long, value_name = "TEXT")]
    ask: Option<String>,
    /// A preset with outcomes, in place of --ask
    #[arg(long, value_name = "NAME", requires = "expect")]
    preset: Option<String>,
    /// The outcome of the lines to print
    #[arg(long, value_name = "OUTCOME", conflicts_with = "ask")]
    expect: Option<String>,
    /// The model [default: the default model]
    #[arg(long)]
    model: Option<ModelName>,
    /// Print the other lines
    #[arg(long)]
    invert: bool,
    /// Print only the N lines that are likeliest to get yes, likeliest first, at the end
    #[arg(long, value_name = "N", conflicts_with = "preset")]
    top: Option<NonZero<usize>>,
    /// Read each line as JSON, and ask about this field of it, such as user.message
    #[arg(long, value_name = "PATH")]
    field: Option<String>,
}

/// Its number from 1, and its bytes with their line break.
type Line = (usize, Vec<u8>);

pub async fn run(args: Args) -> Result<()> {
    let (client, mut lines) = (connect().await?, read_lines());
    if let Some((name, expected)) = args.preset.as_ref().zip(args.expect.as_deref()) {
        let outcomes = client.preset(name).await?.outcomes.unwrap_or_default();
        let rules = outcomes.as_array().unwrap_or_default();
        if !rules
            .iter()
            .any(|rule| rule.get("name").and_then(Json::as_str) == Some(expected))
        {
            return Err(Error::Input(format!(
                "the preset {name} has no outcome \"{expected}\""
            )));
        }
    }
    let (mut best, mut failed, mut cut) = (Vec::<(f64, Vec<u8>)>::new(), 0, 0);
    let mut fail = |number: usize, cause: &str| {
        output::note(format!("line {number} was left out: {cause}"));
        failed += 1;
    };
    while let Some(batch) = next_batch(&mut lines).await? {
        let (mut asked, mut states) = (Vec::new(), Vec::new());
        for (number, line) in batch {
            match args.state_of(&line) {
                Ok(state) => {
                    states.push(state);
                    asked.push((number, line));
                }
                Err(cause) => fail(number, &cause),
            }
        }
        if states.is_empty() {
            continue;
        }
        let request = DecideBatchRequest {
            states,
            each: args.request(),
        };
        let results = client.decide_batch(&request).await?.results;
        for ((number, line), result) in asked.into_iter().zip(results) {
            match result {
                DecideBatchResult::Failed(refusal) => {
                    fail(
                        number,
                        refusal.detail.first().map_or(&refusal.error, |it| &it.msg),
                    );
                }
                DecideBatchResult::Decided(decision) => {
                    cut += usize::from(decision.state_truncated);
                    let yes = args.chance_of_yes(&decision);
                    match args.top {
                        Some(_) => best.push((if args.invert { 1.0 - yes } else { yes }, line)),
                        None if (yes > 0.5) != args.invert => output::print_bytes(&line)?,
                        None => {}
                    }
                }
            }
        }
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        best.truncate(args.top.map_or(0, NonZero::get));
    }
    for (_, mut line) in best {
        // The input's last line may have no break, and is now among the others.
        line.extend((!line.ends_with(b"\n")).then_some(b'\n'));
        output::print_bytes(&line)?;
    }
    if cut > 0 {
        output::note(format!(
            "note: the model read only the start of {cut} of the lines"
        ));
    }
    match failed {
        0 => Ok(()),
        _ => Err(Error::Failed(format!(
            "{failed} of the lines could not be decided"
        ))),
    }
}

impl Args {
    fn request(&self) -> DecideRequest {
        let noul = |text: &String| {
            Json::object([
                ("type", "noul".into()),
                ("instructions", text.as_str().into()),
            ])
        };
        DecideRequest {
            model: self.model.clone(),
            preset: self.preset.clone(),
            questions: self
                .ask
                .as_ref()
                .map(|text| Json::object([("q", noul(text))])),
            ..DecideRequest::default()
        }
    }

    fn state_of(&self, line: &[u8]) -> Result<Json, String> {
        if line.len() > MAX_LINE_BYTES {
            return Err("it is over the limit of 1 MiB".into());
        }
        let (text, ..) = encoding_rs::UTF_8.decode(line);
        let Some(path) = &self.field else {
            return Ok(text.trim().into());
        };
        let record = Json::parse(&*text).map_err(|error| format!("it is not JSON: {error}"))?;
        let nested = || {
            path.split('.')
                .try_fold(&record, |value, key| value.get(key))
        };
        match record.get(path).or_else(nested) {
            Some(value) if value.is_content() => Ok(value.clone()),
            Some(value) => Ok(value.to_text().as_ref().into()),
            None => Err(format!("it has no field {path}")),
        }
    }

    fn chance_of_yes(&self, decision: &DecideResponse) -> f64 {
        match (&self.expect, decision.answers.first()) {
            (None, Some((_, Answer::Noul { noul, .. }))) => *noul,
            _ => f64::from(decision.outcome == self.expect),
        }
    }
}

/// The lines that have arrived, so a slow pipe is answered at once and a fast one fills passes.
async fn next_batch(lines: &mut mpsc::Receiver<io::Result<Line>>) -> Result<Option<Vec<Line>>> {
    let (mut batch, mut bytes, mut next) = (Vec::new(), 0, lines.recv().await);
    while let Some(line) = next {
        let line = line.map_err(|error| Error::Input(format!("cannot read stdin: {error}")))?;
        bytes += line.1.len();
        batch.push(line);
        let has_room = batch.len() < MOST_LINES && bytes < BATCH_BYTES;
        next = has_room.then(|| lines.try_recv().ok()).flatten();
    }
    Ok((!batch.is_empty()).then_some(batch))
}

/// Without the blank ones. Of a line past the limit, only enough is kept to show that it is.
fn read_lines() -> mpsc::Receiver<io::Result<Line>> {
    let (sender, lines) = mpsc::channel(MOST_LINES);
    // Not one of the runtime's threads, which it would wait for at the end.
    thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        let mut read = || {
            let mut line = Vec::new();
            (&mut stdin)
                .take(MAX_LINE_BYTES as u64 + 1)
                .read_until(b'\n', &mut line)?;
            if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
                stdin.skip_until(b'\n')?;
            }
            io::Result::Ok(line)
        };
        for number in 1.. {
            let line = match read() {
                Ok(line) if line.is_empty() => return,
                Ok(line) if line.trim_ascii().is_empty() => continue,
                line => line.map(|line| (number, line)),
            };
            if sender.blocking_send(line).is_err() {
                return;
            }
        }
    });
    lines
}
