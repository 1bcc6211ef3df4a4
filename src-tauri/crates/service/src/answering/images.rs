//! The pictures that come with a state: what is checked before a model loads, and their decoding.

use std::fmt;
use std::sync::Arc;

use gavel_decision::Picture;
use gavel_picture::PictureError;

use crate::error::{Misfit, ServiceError};
use crate::registry::{Registry, Resolved};
use crate::tasks::blocking;

/// What to pull, for someone with no model that reads images.
const SMALLEST_VISION_MODEL: &str = "smolvlm:256m";

/// The bytes of PNG, JPEG or WebP files, in the order that the model is shown them.
#[derive(Clone, Default)]
pub struct Images(Arc<[Vec<u8>]>);

impl From<Vec<Vec<u8>>> for Images {
    fn from(files: Vec<Vec<u8>>) -> Self {
        Images(files.into())
    }
}

/// What they show stays out of logs.
impl fmt::Debug for Images {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Images({})", self.0.len())
    }
}

impl Images {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Blocks.
    pub(crate) fn decode(&self) -> Result<Vec<Picture>, Misfit> {
        self.read_each(gavel_picture::decode)
    }

    fn read_each<T>(&self, read: fn(&[u8]) -> Result<T, PictureError>) -> Result<Vec<T>, Misfit> {
        let files = self.0.iter().enumerate();
        files
            .map(|(index, file)| read(file).map_err(|cause| Misfit::BadImage { index, cause }))
            .collect()
    }
}

impl Registry {
    /// Refuses what can be refused without loading `target` or decoding a pixel.
    pub(crate) async fn admit_images(
        &self,
        target: &Resolved,
        images: &Images,
    ) -> Result<(), ServiceError> {
        if images.is_empty() {
            return Ok(());
        }
        self.admit_image_count(target, images.0.len())?;
        let (model, images) = (target.name.to_string(), images.clone());
        blocking(move || match images.read_each(gavel_picture::read_header) {
            Ok(_) => Ok(()),
            Err(cause) => Err(ServiceError::DoesNotFit { model, cause }),
        })
        .await
    }

    pub fn admit_image_count(&self, target: &Resolved, count: usize) -> Result<(), ServiceError> {
        let (model, max) = (target.name.to_string(), target.model.manifest.max_images());
        if count <= max {
            return Ok(());
        }
        let cause = self.too_many_images(model.clone(), count, max);
        Err(ServiceError::DoesNotFit { model, cause })
    }

    fn too_many_images(&self, model: String, count: usize, max: usize) -> Misfit {
        let installed = self.store.models().into_iter();
        let able = installed.filter(|local| local.manifest.max_images() >= count);
        // The oldest is the base model, where there are also ones made from it.
        let instead = able.map(|local| local.name.to_string()).next_back();
        match (max, instead) {
            (0, instead) => Misfit::TextOnly {
                model,
                installed: instead.is_some(),
                instead: instead.unwrap_or_else(|| SMALLEST_VISION_MODEL.into()),
            },
            (_, instead) => Misfit::TooManyImages {
                model,
                count,
                max,
                instead,
            },
        }
    }
}
