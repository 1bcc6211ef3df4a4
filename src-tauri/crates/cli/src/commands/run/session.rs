//! A model and its questions, put to one state or to many.

use std::cell::RefCell;
use std::time::Duration;

use console::Term;
use gavel_api::{DecideRequest, DecideResponse};
use gavel_client::{Call, Client};
use gavel_decision::Json;
use serde::de::DeserializeOwned;

use super::answers;
use super::args::{Args, Source};
use crate::commands::models::pull;
use crate::error::{Error, Result};
use crate::input::images::Image;
use crate::input::not_text;
use crate::server::connect;
use crate::terminal::output::{self, Format};

const FALLBACK_PRESET: &str = "triage";

pub struct Session {
    pub args: Args,
    pub client: Client,
    source: Source,
    images: Vec<Image>,
    own_questions: Option<Json>,
    /// The prompt does not repeat it for every text.
    last_notice: RefCell<Option<String>>,
}

impl Session {
    /// Pulls the model if it is not here.
    pub async fn open(args: Args, source: Source, images: Vec<Image>) -> Result<Self> {
        let mut session = Self {
            args,
            client: connect().await?,
            source: Source::Default,
            images,
            own_questions: None,
            last_notice: RefCell::default(),
        };
        session.ask_from(source).await?;
        let show = || session.client.show(session.args.model.clone());
        let (shown, _) = session.call(show).await?;
        session.own_questions = shown.questions;
        Ok(session)
    }

    /// A preset that does not exist is refused, and nothing changes.
    pub async fn ask_from(&mut self, source: Source) -> Result<()> {
        if let Source::Preset(name) = &source {
            self.client.preset(name).await?;
        }
        self.source = source;
        Ok(())
    }

    /// The preset in use, or else the questions.
    pub fn asking(&self) -> (Option<&str>, Option<&Json>) {
        match (&self.source, &self.own_questions) {
            (Source::Preset(name), _) => (Some(name), None),
            (Source::Given(set), _) => (None, Some(&set.questions)),
            (Source::Default, Some(questions)) => (None, Some(questions)),
            (Source::Default, None) => (Some(FALLBACK_PRESET), None),
        }
    }

    pub async fn preload(&self) -> Result<()> {
        let request = self.naming_model();
        self.call(|| self.client.decide(&request)).await.map(drop)
    }

    pub async fn decide(&self, state: &Json) -> Result<()> {
        let (preset, questions) = self.asking();
        // The fallback's questions are about a text.
        let falls_back = matches!(self.source, Source::Default) && preset.is_some();
        if falls_back && !self.images.is_empty() && state.as_str() == Some("") {
            let message = "say what to ask about the image, such as --ask \"Is this a receipt?\"";
            return Err(Error::Input(message.into()));
        }
        let images = self.images.iter().map(|image| image.base64.clone());
        let request = DecideRequest {
            state: Some(state.clone()),
            questions: questions.cloned(),
            preset: preset.map(Into::into),
            images: Some(images.collect()),
            read_all: Some(self.args.read_all),
            clean: self.args.cleaning.clean.or(match &self.source {
                Source::Given(set) => set.clean,
                Source::Default | Source::Preset(_) => None,
            }),
            outcomes: match &self.source {
                Source::Given(set) => set.outcomes.clone(),
                Source::Default | Source::Preset(_) => None,
            },
            ..self.naming_model()
        };
        let (decision, reply) = self.call(|| self.client.decide(&request)).await?;
        if self.args.expect.is_some() && decision.outcome.is_none() {
            let message =
                "--expect needs outcomes, and these questions have none; `agent` and `guard` do";
            return Err(Error::Input(message.into()));
        }

        let terminal = Term::stdout();
        match self.args.format {
            Format::Json => output::print_json(&reply)?,
            Format::Text if terminal.is_term() => {
                output::print(answers::bars(&decision, terminal.size().1.into()))?
            }
            Format::Text => output::print(answers::lines(&decision))?,
        }
        if self.last_notice.replace(decision.notice.clone()) != decision.notice
            && let Some(notice) = &decision.notice
        {
            output::note(format!("note: {notice}"));
        }
        if let Some(doubt) = state.as_str().and_then(not_text::doubt) {
            output::note(format!("note: {doubt}"));
        }
        if decision.state_truncated {
            let cut = "note: the text is longer than this model reads, so part of it was left out";
            output::note(match self.args.read_all {
                true => cut.to_owned(),
                false => format!("{cut}; --read-all reads the rest"),
            });
        }
        for (image, read) in self.images.iter().zip(&decision.images) {
            let ([width, height], name) = (image.size, &image.name);
            if read.read_width < width || read.read_height < height {
                output::note(format!(
                    "note: {name} was scaled down from {width}×{height} to {}×{}",
                    read.read_width, read.read_height
                ));
            }
        }
        if self.args.verbose {
            explain(&decision);
        }
        match (decision.outcome, self.args.expect.clone()) {
            (Some(got), Some(expected)) if got != expected => {
                Err(Error::OtherOutcome { got, expected })
            }
            (Some(got), _) => {
                // Not on stdout, where a script may count on one line for each question.
                output::note(format!("outcome: {got}"));
                Ok(())
            }
            (None, _) => Ok(()),
        }
    }

    fn naming_model(&self) -> DecideRequest {
        DecideRequest {
            model: Some(self.args.model.clone()),
            keep_alive: self.args.keepalive.map(|time| time.to_string().into()),
            ..DecideRequest::default()
        }
    }

    /// Any call may be the one that misses the model, since a router can lack just one target.
    async fn call<'a, T: DeserializeOwned>(
        &self,
        call: impl Fn() -> Call<'a, T>,
    ) -> Result<(T, Json)> {
        match call().and_whole().await.map_err(Error::from) {
            Err(error) if error.is_missing_model() => {
                pull(&self.client, &self.args.model).await?;
                Ok(call().and_whole().await?)
            }
            reply => reply,
        }
    }
}

fn explain(decision: &DecideResponse) {
    output::note(format!("model:   {}", decision.model));
    if let Some(routing) = &decision.routing {
        output::note(format!("routing: {} ({})", routing.route, routing.reason));
    }
    output::note(format!("tokens:  {}", decision.usage.input_tokens));
    for (label, nanos) in [
        ("load: ", decision.load_duration),
        ("eval: ", decision.eval_duration),
        ("total:", decision.total_duration),
    ] {
        output::note(format!("{label}   {:.1?}", Duration::from_nanos(nanos)));
    }
}
