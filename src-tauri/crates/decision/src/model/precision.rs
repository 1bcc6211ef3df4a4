use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The number format in which a model runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    #[default]
    Fp32,
    Fp16,
    Int8,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("precision should be fp32, fp16 or int8")]
pub struct PrecisionError;

impl Precision {
    pub const ALL: [Precision; 3] = [Self::Fp32, Self::Fp16, Self::Int8];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Fp32 => "fp32",
            Self::Fp16 => "fp16",
            Self::Int8 => "int8",
        }
    }

    /// Its spelling in a model's `details`.
    pub fn quantization_level(self) -> &'static str {
        match self {
            Self::Fp32 => "F32",
            Self::Fp16 => "F16",
            Self::Int8 => "I8",
        }
    }
}

impl FromStr for Precision {
    type Err = PrecisionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let matches = |precision: &Self| precision.as_str().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(matches).ok_or(PrecisionError)
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
