//! What `run` sends, from arguments, files and stdin.

use std::io::{self, IsTerminal};

use gavel_decision::Json;

use super::args::Args;
use super::session::Source;
use crate::error::{Error, Result};
use crate::input::images::{self, Image};
use crate::input::text::{QuestionSet, parse_json, read_stdin};

pub fn questions(args: &Args) -> Result<Source> {
    let set = match (args.asks.questions()?, args.questions.as_deref()) {
        (Some(asked), _) => QuestionSet::new(asked)?,
        (None, Some("-" | "@-")) if args.state.is_empty() && args.image.is_empty() => {
            return Err(Error::Input(
                "the questions come from stdin, so give the state as an argument".into(),
            ));
        }
        (None, Some(source)) => QuestionSet::read(source)?,
        (None, None) => return Ok(args.preset.clone().map_or(Source::Default, Source::Preset)),
    };
    Ok(Source::Given(set.questions))
}

pub fn images(args: &Args) -> Result<Vec<Image>> {
    let files = args.image.iter().map(|path| images::read(path));
    images::prepare(files.collect::<Result<_>>()?)
}

/// `None` calls for the prompt. Images need no text.
pub fn state(args: &Args) -> Result<Option<Json>> {
    if !args.state.is_empty() {
        return as_state(&args.state.join(" "), args).map(Some);
    }
    let has_images = !args.image.is_empty();
    if io::stdin().is_terminal() {
        return Ok(has_images.then(|| "".into()));
    }
    match read_stdin()?.trim() {
        "" if has_images => Ok(Some("".into())),
        "" => Err(Error::Input(
            "there is no text to decide on; give it as an argument or on stdin".into(),
        )),
        text => as_state(text, args).map(Some),
    }
}

pub fn as_state(text: &str, args: &Args) -> Result<Json> {
    if args.state_json {
        parse_json(text, "the state")
    } else {
        Ok(text.into())
    }
}
