//! Questions given as flags, where each option or level belongs to the `--ask` before it.

use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};
use gavel_decision::{Json, Object};

use crate::error::{Error, Result};

/// Each flag's name, value name and help.
const FLAGS: [(&str, &str, &str); 5] = [
    (
        "ask",
        "TEXT",
        "A question; yes or no, unless options or levels follow. May repeat",
    ),
    (
        "choice",
        "LABEL[=DESCRIPTION]",
        "An option of the question before it",
    ),
    (
        "otherwise",
        "LABEL[=TEXT]",
        "The option of the choice before it that wins when no other fits",
    ),
    (
        "multi",
        "LABEL[=DESCRIPTION]",
        "An option of the question before it, of which any number may apply",
    ),
    (
        "level",
        "TEXT",
        "A level of the scale before it, lowest first",
    ),
];

/// Flags and their values, in the order typed.
pub struct Asks(Vec<(&'static str, String)>);

#[derive(Default)]
struct Ask {
    text: String,
    choices: Object,
    otherwise: Vec<String>,
    multi: Object,
    levels: Vec<Json>,
}

impl Asks {
    /// With the ids `q1`, `q2` and so on; `None` if no flag was given.
    pub fn questions(&self) -> Result<Option<Json>> {
        let mut asks: Vec<Ask> = Vec::new();
        for (flag, value) in &self.0 {
            match (*flag, asks.last_mut()) {
                ("ask", _) => asks.push(Ask {
                    text: value.clone(),
                    ..Ask::default()
                }),
                (_, None) => return Err(Error::Input(format!("--{flag} must follow an --ask"))),
                ("level", Some(ask)) => ask.levels.push(value.as_str().into()),
                (_, Some(ask)) => {
                    let (label, description) = match value.split_once('=') {
                        Some((label, description)) => (label, description.trim().into()),
                        None => (value.as_str(), Json::Null),
                    };
                    let label = label.trim().to_owned();
                    if *flag == "otherwise" {
                        ask.otherwise.push(label.clone());
                        // It may name a --choice, or be an option of its own.
                        if description.is_null() && ask.choices.contains_key(&label) {
                            continue;
                        }
                    }
                    let options = match *flag {
                        "multi" => &mut ask.multi,
                        _ => &mut ask.choices,
                    };
                    if options.insert(label, description).is_some() {
                        let message = format!("question {} has one --{flag} twice", asks.len());
                        return Err(Error::Input(message));
                    }
                }
            }
        }
        let mut questions = Object::new();
        for (number, ask) in (1..).zip(asks) {
            questions.insert(format!("q{number}"), ask.into_json(number)?);
        }
        Ok((!questions.is_empty()).then_some(Json::Object(questions)))
    }
}

impl Ask {
    fn into_json(self, number: usize) -> Result<Json> {
        let refuse = |why| Err(Error::Input(format!("question {number} {why}")));
        let (kind, criteria) = match (self.choices.len(), self.levels.len(), self.multi.len()) {
            _ if self.otherwise.len() > 1 => return refuse("may have only one --otherwise"),
            (0, 0, 0) => ("noul", Json::Null),
            (1, 0, 0) => return refuse("needs at least two --choice options"),
            (0, 1, 0) => return refuse("needs at least two --level options"),
            (0, 0, 1) => return refuse("needs at least two --multi options"),
            (_, 0, 0) => ("choice", Json::Object(self.choices)),
            (0, _, 0) => ("score", Json::Array(self.levels)),
            (0, 0, _) => ("multi", Json::Object(self.multi)),
            (.., 0) => {
                return refuse("has both --choice and --level; give each kind its own --ask");
            }
            _ => return refuse("has --multi beside another kind; give each kind its own --ask"),
        };
        let fields = [
            ("type", kind.into()),
            ("instructions", Json::String(self.text)),
            ("criteria", criteria),
        ];
        let otherwise = self
            .otherwise
            .into_iter()
            .map(|it| ("otherwise", it.into()));
        Ok(Json::object(fields.into_iter().chain(otherwise)))
    }
}

impl clap::Args for Asks {
    fn augment_args(command: Command) -> Command {
        command.args(FLAGS.map(|(flag, value, help)| {
            Arg::new(flag)
                .long(flag)
                .value_name(value)
                .help(help)
                .action(ArgAction::Append)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Asks {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for (flag, ..) in FLAGS {
            let places = matches.indices_of(flag).into_iter().flatten();
            let values = matches.get_many::<String>(flag).into_iter().flatten();
            given.extend(places.zip(values.map(|value| (flag, value.clone()))));
        }
        given.sort();
        Ok(Self(given.into_iter().map(|(_, flag)| flag).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|asks| *self = asks)
    }
}
