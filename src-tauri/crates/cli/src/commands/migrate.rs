use gavel_api::Open::Known;
use gavel_api::{FoundPlace, FoundPreset, FoundStatus};
use gavel_decision::ModelName;

use super::models::pull;
use crate::error::{Error, Result};
use crate::server::connect_as_owner;
use crate::terminal::output::{self, Tally};

pub async fn run(dry_run: bool) -> Result<()> {
    let client = connect_as_owner("migrate").await?;
    let mut found = client.found().await?;
    found.models.retain(|it| it.place == FoundPlace::Ollaya);
    if found.models.is_empty() && found.unsupported.is_empty() && found.presets.is_empty() {
        let folder = found.ollaya_folder.as_deref().unwrap_or("Ollaya's folder");
        output::note(format!("Found nothing to bring over in {folder}."));
        output::note(
            "If Ollaya's models are elsewhere, restart the server with OLLAYA_MODELS set.",
        );
        return Ok(());
    }

    if !dry_run {
        found.presets = client.copy_found_presets().await?.presets;
    }
    let mut tally = Tally::default();
    let mut rows = Vec::new();
    for preset in &found.presets {
        rows.push(["preset".into(), preset.name.clone(), outcome(preset)]);
        if !dry_run && preset.status == FoundStatus::Invalid {
            let message = format!("the preset \"{}\" was not copied", preset.name);
            tally.fail(Error::Failed(message));
        }
    }
    for model in &found.models {
        let name = ModelName::parse(&model.name).map_err(|why| Error::Failed(why.to_string()))?;
        let outcome = if model.installed {
            "already here"
        } else if model.name_taken {
            "left out: your model of this name has other weights, which a pull would replace"
        } else if dry_run {
            "would be pulled"
        } else if let Err(error) = pull(&client, &name).await {
            tally.fail(error);
            "failed"
        } else {
            "pulled"
        };
        rows.push(["model".into(), name.to_string(), outcome.into()]);
    }
    for model in found.unsupported {
        let outcome = format!("left out: {}; try {}", model.reason, model.instead);
        rows.push(["model".into(), model.name, outcome]);
    }
    output::print_table(["KIND", "NAME", "RESULT"], rows)?;
    output::note(
        "To bring a model that you created in Ollaya: \
         ollaya show NAME --modelfile | gavel create NAME -f -",
    );
    tally.end()
}

fn outcome(preset: &FoundPreset) -> String {
    match &preset.status {
        Known(FoundStatus::New) => "would be copied".into(),
        Known(FoundStatus::Same) => "already here".into(),
        Known(FoundStatus::Conflict) => format!(
            "left out: yours differs; use `gavel preset create NEW-NAME -f` on {}",
            preset.path
        ),
        Known(FoundStatus::Invalid) => {
            format!("left out: {}", preset.reason.as_deref().unwrap_or_default())
        }
        other => other.to_string(),
    }
}
