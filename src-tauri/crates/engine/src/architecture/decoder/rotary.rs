//! A decoder's rotary positions, from a config of `transformers` 4 or 5.

use std::f32::consts::TAU;

use crate::{checkpoint::Config, error::Result, graph::frequencies};

/// For each pair of a head's channels that turns, the axis of a token's place and the frequency.
pub(super) fn pairs(
    config: &Config,
    multimodal: Option<(f32, [usize; 3])>,
    head: usize,
) -> Result<Vec<(usize, f32)>> {
    let section = match config.json().get("rope_scaling") {
        Some(_) => "rope_scaling",
        None => "rope_parameters",
    };
    let key = |name: &str| format!("{section}.{name}");
    let number = |name, default, most| {
        let outer = config.number_or(name, default, 0.001..=most)?;
        config.number_or(&key(name), outer, 0.001..=most)
    };
    let (share, sections) = match multimodal {
        None => (1.0, [0; 3]),
        Some((share, sections)) => (
            number("partial_rotary_factor", share, 1.0)?,
            config.get_or(&key("mrope_section"), sections)?,
        ),
    };
    let turned = (head as f32 * share) as usize;
    if turned == 0 || !turned.is_multiple_of(2) {
        return Err(config.invalid("head_dim", "rotary heads need an even width"));
    }

    // Scaling slows the waves that fit fewer than `low` times in the context it was trained on,
    // keeps those that fit over `high` times, and blends the ones between.
    let kind = config.get_or(&key("type"), String::from("default"))?;
    let (factor, band) = match config.get_or(&key("rope_type"), kind)?.as_str() {
        "default" => (1.0, None),
        "linear" => (number("factor", 1.0, 1e6)?, None),
        "llama3" => {
            let low = number("low_freq_factor", 1.0, 1e6)?;
            let high = number("high_freq_factor", 4.0, 1e6)?;
            let context = number("original_max_position_embeddings", 8192.0, 1e9)?;
            (number("factor", 1.0, 1e6)?, Some((low, high, context)))
        }
        other => {
            let supported = "default, linear and llama3 rotary positions";
            return Err(config.unsupported(section, other, supported));
        }
    };
    let pair = |(index, frequency): (usize, f32)| {
        let kept = band.map_or(0.0, |(low, high, context)| {
            ((context * frequency / TAU - low) / (high - low)).clamp(0.0, 1.0)
        });
        // Time, rows and columns take turns, until the last two have had their sections.
        let axis = Some(index % 3).filter(|&axis| index / 3 < sections[axis]);
        (
            axis.unwrap_or(0),
            (1.0 - kept) * frequency / factor + kept * frequency,
        )
    };
    let theta = number("rope_theta", 10_000.0, 1e12)?;
    Ok(frequencies(theta, turned).enumerate().map(pair).collect())
}
