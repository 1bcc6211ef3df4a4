use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sha1::Sha1;
use sha2::{Digest, Sha256};

use crate::error::{IoContext, Result};
use crate::model::Blob;

/// What a file's bytes must hash to.
#[derive(Debug, Clone)]
pub(super) enum Checksum {
    Sha256(String),
    /// Git's object id, which is all that the hub tells of a file outside LFS.
    Git(String),
}

impl Checksum {
    pub fn hex(&self) -> &str {
        let (Self::Sha256(hex) | Self::Git(hex)) = self;
        hex
    }

    pub fn matches(&self, bytes: &[u8]) -> bool {
        let actual = match self {
            Self::Sha256(_) => Blob::of(bytes).sha256,
            Self::Git(_) => {
                let object = Sha1::new().chain_update(format!("blob {}\0", bytes.len()));
                hex::encode(object.chain_update(bytes).finalize())
            }
        };
        actual == self.hex()
    }
}

/// The hash and length of the bytes so far.
#[derive(Default, Clone)]
pub(crate) struct Hasher {
    sha256: Sha256,
    pub size: u64,
}

impl Hasher {
    pub fn update(&mut self, bytes: &[u8]) {
        self.sha256.update(bytes);
        self.size += bytes.len() as u64;
    }

    pub fn blob(&self) -> Blob {
        Blob {
            sha256: hex::encode(self.sha256.clone().finalize()),
            size: self.size,
        }
    }

    /// Hashes a file, and hands `each` every chunk with the count of bytes read so far.
    pub fn of_file(path: &Path, mut each: impl FnMut(&[u8], u64) -> Result<()>) -> Result<Self> {
        let file = File::open(path).failed_to("read", path)?;
        let mut file = (&file).take(file.metadata().failed_to("read", path)?.len());
        let mut hasher = Self::default();
        let mut buffer = vec![0; 1 << 20];
        loop {
            let chunk = match file.read(&mut buffer) {
                Ok(0) => return Ok(hasher),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => &buffer[..read.failed_to("read", path)?],
            };
            hasher.update(chunk);
            each(chunk, hasher.size)?;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_git_checksum_is_what_git_hash_object_prints() {
        let checksum = Checksum::Git("ce013625030ba8dba906f756967f9e9ca394464a".into());
        assert!(checksum.matches(b"hello\n"));
        assert!(!checksum.matches(b"hello"));
    }
}
