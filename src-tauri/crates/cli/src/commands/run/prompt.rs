//! The prompt of `run`: each entry is a state, or a command that starts with `/`.

use gavel_decision::{Json, Object};
use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};

use super::args::Source;
use super::session::Session;
use crate::commands::preset;
use crate::error::{Error, Result};
use crate::input::text::{QuestionSet, first_word};
use crate::terminal::output;
use crate::terminal::progress::Progress;

const BLOCK: &str = r#"""""#;
const HELP: &str = r#"Type or paste a text to decide on, or one of these:
  /preset NAME               Ask a preset's questions; without a name, list the presets
  /set questions FILE|JSON   Ask your own questions
  /show                      Show the model and the questions
  /clear                     Go back to the model's own questions, or else triage
  /bye                       Leave, as Ctrl-D does
  /?                         Show this help
Put """ before and after a text that has several lines or starts with a slash."#;

#[derive(Debug, PartialEq)]
enum Entry<'a> {
    Blank,
    State(&'a str),
    Presets,
    Preset(&'a str),
    Questions(&'a str),
    Show,
    Clear,
    Help,
    Bye,
    Unknown,
}

impl<'a> Entry<'a> {
    fn parse(typed: &'a str) -> Self {
        let typed = typed.trim();
        let Some(command) = typed.strip_prefix('/') else {
            let block = (typed.strip_prefix(BLOCK)).and_then(|rest| rest.strip_suffix(BLOCK));
            return match block.map_or(typed, str::trim) {
                "" => Self::Blank,
                text => Self::State(text),
            };
        };
        match first_word(command) {
            ("preset", "") => Self::Presets,
            ("preset", name) => Self::Preset(name),
            ("set", setting) => match first_word(setting) {
                // A terminal puts quotes around a file that is dropped on it.
                ("questions", source) if !source.is_empty() => {
                    Self::Questions(source.trim_matches(['"', '\'']))
                }
                _ => Self::Unknown,
            },
            ("show", "") => Self::Show,
            ("clear", "") => Self::Clear,
            ("?" | "help", _) => Self::Help,
            ("bye" | "exit" | "quit", "") => Self::Bye,
            _ => Self::Unknown,
        }
    }
}

pub async fn run(mut session: Session) -> Result<()> {
    let mut progress = Progress::new();
    progress.step(&format!("loading {}", session.args.model));
    session.preload().await?;
    drop(progress);

    // The history stays in memory, since it holds states. The prompt stays out of a piped stdout.
    let config = Config::builder().behavior(Behavior::PreferTerm).build();
    let mut editor = DefaultEditor::with_config(config).map_err(unusable)?;
    announce(&session);
    output::note("Type a text, /? for help, or /bye to leave.");
    loop {
        let typed = match read_entry(&mut editor) {
            Ok(typed) => typed,
            Err(ReadlineError::Interrupted) => {
                output::note("Leave with /bye or Ctrl-D.");
                continue;
            }
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(unusable(error)),
        };
        match Entry::parse(&typed) {
            Entry::Bye => return Ok(()),
            entry => match obey(&mut session, entry).await {
                Ok(()) => {}
                Err(error @ (Error::ReaderLeft | Error::Output(_))) => return Err(error),
                Err(error) => output::error(&error),
            },
        }
    }
}

fn read_entry(editor: &mut DefaultEditor) -> rustyline::Result<String> {
    let is_open = |typed: &str| {
        let block = typed.trim().strip_prefix(BLOCK);
        block.is_some_and(|rest| !rest.ends_with(BLOCK))
    };
    let mut typed = editor.readline(">>> ")?;
    while is_open(&typed) {
        typed = typed + "\n" + &editor.readline("... ")?;
    }
    editor.add_history_entry(&typed)?;
    Ok(typed)
}

async fn obey(session: &mut Session, entry: Entry<'_>) -> Result<()> {
    let source = match entry {
        Entry::Blank | Entry::Bye => return Ok(()),
        Entry::State(text) => {
            session.decide(&session.args.state_of(text)?).await?;
            output::note("");
            return Ok(());
        }
        Entry::Presets => return preset::print_list(&session.client).await,
        Entry::Show => return show(session).await,
        Entry::Help => {
            HELP.lines().for_each(output::note);
            return Ok(());
        }
        Entry::Unknown => return Err(Error::Input("that is no command; /? lists them".into())),
        Entry::Questions("-" | "@-") => {
            return Err(Error::Input("give a file's name, or the JSON".into()));
        }
        Entry::Questions(source) => Source::Given(QuestionSet::read(source)?),
        Entry::Preset(name) => Source::Preset(name.to_owned()),
        Entry::Clear => Source::Default,
    };
    session.ask_from(source).await?;
    announce(session);
    Ok(())
}

fn announce(session: &Session) {
    let (preset, questions) = session.asking();
    let what = match (preset, questions.and_then(Json::as_object).map(Object::len)) {
        (Some(name), _) => format!("the preset {name}"),
        (None, Some(1)) => "1 question".into(),
        (None, count) => format!("{} questions", count.unwrap_or(0)),
    };
    output::note(format!("Asking {} {what}.", session.args.model));
}

async fn show(session: &Session) -> Result<()> {
    announce(session);
    match session.asking() {
        (Some(name), _) => {
            let preset = session.client.preset(name).await?;
            preset::print_questions(&preset.questions)
        }
        (None, questions) => preset::print_questions(questions.unwrap_or(&Json::Null)),
    }
}

fn unusable(error: ReadlineError) -> Error {
    Error::Failed(format!("cannot read from the terminal: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_a_state_unless_it_starts_with_a_slash() {
        for (typed, entry) in [
            ("  ", Entry::Blank),
            (" a refund / credit ", Entry::State("a refund / credit")),
            ("\"\"\"\n/bye\nnow\n\"\"\"", Entry::State("/bye\nnow")),
            ("/preset", Entry::Presets),
            ("/preset  email ", Entry::Preset("email")),
            ("/set questions 'a b.json'", Entry::Questions("a b.json")),
            ("/set questions\n{\n}", Entry::Questions("{\n}")),
            ("/set questions", Entry::Unknown),
            ("/usr/bin is full", Entry::Unknown),
            ("/show", Entry::Show),
            ("/clear", Entry::Clear),
            ("/?", Entry::Help),
            ("/bye", Entry::Bye),
        ] {
            assert_eq!(Entry::parse(typed), entry, "{typed:?}");
        }
    }
}
