//! Collects a graph's constants as they are read from the checkpoint.
//!
//! Matrices go to a file, one at a time, so preparing a model never holds two copies of it.

use std::{io::Write, path::Path};

use gavel_kernels::Balance;

use super::proto::{self, DataType};
use crate::error::{EngineError, Result};

pub(crate) struct Constants<'a> {
    file: &'a mut dyn Write,
    /// Where the file will be when the graph loads.
    path: &'a Path,
    file_length: usize,
    energies: &'a [f32],
    pub(super) tensors: Vec<proto::Tensor>,
}

impl<'a> Constants<'a> {
    /// `energies` is the graph's [`ENERGIES`](super::ENERGIES), or empty.
    pub fn new(file: &'a mut dyn Write, path: &'a Path, energies: &'a [f32]) -> Self {
        Self {
            file,
            path,
            file_length: 0,
            energies,
            tensors: Vec::new(),
        }
    }

    /// For a product whose inputs' energies start at `first_channel`.
    pub(super) fn balance(
        &self,
        first_channel: Option<usize>,
        inputs: usize,
        weights: &[f32],
    ) -> Balance {
        match first_channel.and_then(|first| self.energies.get(first..first + inputs)) {
            Some(energies) => Balance::new(energies, weights),
            None => Balance::none(inputs),
        }
    }

    /// Returns where in the file the data starts, which is on a cache line.
    pub(super) fn append(&mut self, data: &[u8]) -> Result<usize> {
        let padding = vec![0; data.len().next_multiple_of(64) - data.len()];
        (self.file.write_all(data))
            .and_then(|()| self.file.write_all(&padding))
            .map_err(EngineError::io("write the prepared weights to", self.path))?;
        let start = self.file_length;
        self.file_length += data.len() + padding.len();
        Ok(start)
    }

    /// A constant that travels inside the graph.
    pub(super) fn inline(&mut self, name: &str, element: DataType, shape: &[usize], data: Vec<u8>) {
        self.tensors.push(proto::Tensor {
            raw_data: data,
            ..header(name, element, shape)
        });
    }

    pub(super) fn floats(&mut self, name: &str, shape: &[usize], values: &[f32]) {
        self.inline(
            name,
            DataType::Float,
            shape,
            bytemuck::cast_slice(values).into(),
        );
    }

    /// The weights of one of ONNX Runtime's products.
    pub(super) fn matrix(
        &mut self,
        name: &str,
        element: DataType,
        shape: [usize; 2],
        data: &[u8],
    ) -> Result<()> {
        let start = self.append(data)?;
        let location = self.path.file_name().unwrap_or_default().to_string_lossy();
        let entry = |key: &str, value| proto::Entry {
            key: key.into(),
            value,
        };
        self.tensors.push(proto::Tensor {
            external_data: vec![
                entry("location", location.into_owned()),
                entry("offset", start.to_string()),
                entry("length", data.len().to_string()),
            ],
            data_location: 1,
            ..header(name, element, &shape)
        });
        Ok(())
    }
}

fn header(name: &str, element: DataType, shape: &[usize]) -> proto::Tensor {
    proto::Tensor {
        name: name.into(),
        data_type: element as i32,
        dims: shape.iter().map(|&size| size as i64).collect(),
        ..proto::Tensor::default()
    }
}
