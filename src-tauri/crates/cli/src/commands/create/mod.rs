mod modelfile;

use std::path::{Path, PathBuf};

use gavel_api::CreateRequest;
use gavel_decision::{Calibration, Json, ModelName, Precision};

use crate::error::{Error, Result};
use crate::input::text::{QuestionSet, parse_json, read_stdin, read_text};
use crate::server::connect;
use crate::terminal::output;
use modelfile::{Content, Located, Modelfile};

#[derive(clap::Args)]
#[command(after_help = "A Modelfile:
  FROM nli:base
  QUESTIONS questions.json
  DESCRIPTION Sorts our support tickets")]
pub struct Args {
    /// The new model's name; a model of that name is replaced
    name: ModelName,
    /// The Modelfile, or - for stdin
    #[arg(short, long, default_value = "Modelfile")]
    file: PathBuf,
}

pub async fn run(args: Args) -> Result<()> {
    let (text, label) = match args.file.to_str() {
        Some("-") => (read_stdin()?, "stdin".into()),
        _ => (read_text(&args.file)?, args.file.display().to_string()),
    };
    let folder = args.file.parent().unwrap_or(Path::new(""));
    let request = request(&args.name, &text, folder)
        .map_err(|error| Error::Input(format!("{label}: {error}")))?;
    connect().await?.create(&request).await?;
    output::note(format!("Created {}", args.name));
    Ok(())
}

fn request(model: &ModelName, text: &str, folder: &Path) -> Result<CreateRequest> {
    let (from, file) = Modelfile::parse(text).map_err(|error| Error::Input(error.to_string()))?;
    let questions = file.questions.map(|content| {
        load(content, folder, |text, name| {
            Ok(QuestionSet::new(parse_json(text, name)?)?.questions)
        })
    });
    let calibration = file.calibration.map(|content| {
        load(content, folder, |text, name| {
            let json = parse_json(text, name)?;
            Calibration::parse(&json).map_err(|error| Error::Input(error.to_string()))?;
            Ok(json)
        })
    });
    let licenses: Vec<Json> = (file.licenses.into_iter())
        .map(|content| load(content, folder, |text, _| Ok(text.into())))
        .collect::<Result<_>>()?;
    let pin = |precision: Precision| Json::object([("precision", precision.to_string().into())]);
    Ok(CreateRequest {
        model: model.clone(),
        from,
        questions: questions.transpose()?,
        calibration: calibration.transpose()?,
        parameters: file.precision.map(pin),
        license: (!licenses.is_empty()).then_some(Json::Array(licenses)),
        description: file.description,
        stream: Some(false),
    })
}

/// `interpret` gets the text, and what to call it in an error.
fn load<T>(
    Located { line, content }: Located,
    folder: &Path,
    interpret: impl Fn(&str, &str) -> Result<T>,
) -> Result<T> {
    let loaded = match content {
        Content::Inline(text) => interpret(&text, "the value (its lines count from here)"),
        Content::File(path) => {
            let hint = "a value is a file's name unless it is JSON or between \"\"\"";
            match read_text(&resolve(&path, folder)) {
                Ok(text) => interpret(&text, &path),
                Err(error) => Err(Error::Input(format!("{error}; {hint}"))),
            }
        }
    };
    loaded.map_err(|error| Error::Input(format!("line {line}: {error}")))
}

fn resolve(path: &str, folder: &Path) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder.join(path),
    }
}
