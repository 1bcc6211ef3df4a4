//! Finds the files that hold a checkpoint's weights.

use std::collections::{BTreeMap, BTreeSet};

use super::{Config, Configs, WEIGHTS_FILE, missing_file};
use crate::error::{EngineError, Result};

pub(crate) const SHARD_INDEX: &str = "model.safetensors.index.json";
/// Each stays open while the model is loaded.
const MAX_SHARDS: usize = 128;
const OTHER_EXTENSIONS: [&str; 4] = [".onnx", ".gguf", ".h5", ".msgpack"];
const PICKLE_EXTENSIONS: [&str; 5] = [".bin", ".pt", ".pth", ".ckpt", ".pkl"];

/// The one file, or else the index and its shards, all of which are `available`.
pub(crate) fn weight_files(configs: &Configs, available: &[String]) -> Result<Vec<String>> {
    let has = |name: &str| available.iter().any(|file| file == name);
    if has(WEIGHTS_FILE) {
        return Ok(vec![WEIGHTS_FILE.into()]);
    }
    if !configs.contains_key(SHARD_INDEX) {
        return Err(why_no_weights(available));
    }
    let index = Config::among(configs, SHARD_INDEX)?;
    let shards: BTreeMap<String, String> = index.require("weight_map")?;
    let shards: BTreeSet<String> = shards.into_values().collect();
    index.within("weight_map", shards.len(), 1..=MAX_SHARDS)?;
    if let Some(other) = shards.iter().find(|name| !name.ends_with(".safetensors")) {
        return Err(index.unsupported("weight_map", other, "only shards in safetensors"));
    }
    match shards.iter().find(|name| !has(name)) {
        Some(absent) => Err(missing_file(absent)),
        None => Ok([SHARD_INDEX.into()].into_iter().chain(shards).collect()),
    }
}

fn why_no_weights(available: &[String]) -> EngineError {
    let any_ends_with = |ending: &str| available.iter().any(|file| file.ends_with(ending));
    let is_shard = |file: &String| file.starts_with("model-00001-of-");
    let cause = if available.iter().any(is_shard) {
        return missing_file(SHARD_INDEX);
    } else if PICKLE_EXTENSIONS.into_iter().any(any_ends_with) {
        format!(
            "its weights are only in a pickle, which can run code; convert them to {WEIGHTS_FILE}"
        )
    } else if OTHER_EXTENSIONS.into_iter().any(any_ends_with) {
        format!("its weights are in another format, and Gavel reads {WEIGHTS_FILE}")
    } else {
        return missing_file(WEIGHTS_FILE);
    };
    EngineError::Unsupported(cause)
}
