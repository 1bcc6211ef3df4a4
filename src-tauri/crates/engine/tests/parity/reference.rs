//! A file of expected values, as `tests/reference/README.md` describes it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use gavel_decision::Picture;
use gavel_engine::{Files, LoadOptions, NliWording, Runtime, files_in};
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Runtime::init(Path::new(env!("CARGO_TARGET_TMPDIR"))).unwrap());

#[derive(Deserialize)]
pub struct Reference<C = Case> {
    #[serde(skip)]
    pub name: String,
    checkpoint: PathBuf,
    #[serde(skip)]
    pictures: PathBuf,
    wording: Option<String>,
    pub cases: Vec<C>,
}

#[derive(Deserialize)]
pub struct Case {
    pub name: String,
    pub request: String,
    #[serde(default)]
    pub images: Vec<String>,
    #[serde(default)]
    pub seen: Vec<Seen>,
    #[serde(default)]
    pub refused: bool,
    #[serde(default)]
    pub state_truncated: bool,
    #[serde(default)]
    pub answers: Vec<Answer>,
}

/// Every `step`th pixel of a picture, as the reference's processor left it.
#[derive(Deserialize)]
pub struct Seen {
    pub size: [usize; 2],
    pub step: usize,
    pub pixels: Vec<[f32; 3]>,
}

#[derive(Deserialize)]
pub struct Answer {
    pub id: String,
    pub rows: Vec<Vec<u32>>,
    pub logits: Vec<f32>,
    pub probabilities: Vec<f32>,
    pub act_probability: Option<f32>,
}

#[derive(Deserialize)]
pub struct HiddenStates {
    pub ids: Vec<u32>,
    pub hidden: Vec<f32>,
}

impl<C: DeserializeOwned> Reference<C> {
    /// Reads `<folder>/expected/<name>.json`.
    pub fn read(folder: &Path, name: &str) -> Self {
        let (pictures, folder) = (folder.join("pictures"), folder.join("expected"));
        let text = fs::read_to_string(folder.join(format!("{name}.json"))).unwrap();
        let read: Self = serde_json::from_str(&text).unwrap();
        assert!(!read.cases.is_empty(), "{name} has no cases");
        Self {
            name: name.to_owned(),
            checkpoint: folder.join(&read.checkpoint),
            pictures,
            ..read
        }
    }

    pub fn files(&self) -> Files {
        files_in(&self.checkpoint).unwrap()
    }

    pub fn pictures(&self, names: &[String]) -> Vec<Picture> {
        let files = names
            .iter()
            .map(|it| fs::read(self.pictures.join(it)).unwrap());
        files
            .map(|it| gavel_picture::decode(&it).unwrap())
            .collect()
    }

    pub fn options(&self) -> LoadOptions {
        let wording = match self.wording.as_deref() {
            None | Some("gavel") => NliWording::Gavel,
            Some("deberta_large") => NliWording::AnswerTo,
            Some("modernbert_large") => NliWording::About,
            Some(other) => panic!("unknown wording {other}"),
        };
        LoadOptions {
            wording,
            ..LoadOptions::default()
        }
    }
}
