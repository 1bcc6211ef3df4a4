//! A sheet whose rows are pictures. It starts as their names, and then gets each one's bytes.

use gavel_api::{PictureSheet, PictureSheetRequest};
use gavel_service::ServiceError;
use gavel_service::tasks::blocking;
use gavel_store::{SHEET_FORMAT, SheetFolder, StoreError};
use gavel_table::{MAX_PICTURE_BYTES, PictureRows};
use jiff::Timestamp;
use uuid::Uuid;

use super::reading::plain_name;
use crate::sheets::Sheets;
use crate::stored::invalid;
use crate::stored::open::OpenSheet;
use crate::stored::record::Record;

/// A larger picture is kept scaled down, to more than any model reads.
const KEPT_BYTES: usize = 2_000_000;
const THUMBNAIL_SIDE: u32 = 192;
const NEVER_CAME: &str = "this file could not be read, or was never sent; add the folder again";

#[derive(Debug, Clone, Copy)]
pub enum PictureSize {
    Kept,
    Thumbnail,
}

/// A row's picture and its thumbnail, or why it has none.
type Prepared = Result<[Vec<u8>; 2], String>;

impl Sheets {
    pub async fn add_pictures(
        &self,
        folder: PictureSheetRequest,
    ) -> Result<PictureSheet, ServiceError> {
        let (sheets, name) = (self.clone(), plain_name(&folder.name)?);
        let created = blocking(move || {
            let listed = PictureRows::of(&folder.files)?;
            let sources = Vec::from_iter(listed.rows.iter().map(|&(source, _)| source));
            let id = Uuid::new_v4().simple().to_string();
            let folder = sheets.store().create_sheet(&id)?;
            save_rows(&folder, name, listed)?;
            sheets.announce();
            Ok::<_, ServiceError>((id, sources))
        });
        let (id, sources) = created.await?;
        let sheet = self.get(&id).await?;
        Ok(PictureSheet { sheet, sources })
    }

    /// A file that is no readable picture is not an error here: its row fails when it is run.
    /// Of one that is too large, any part longer than [`MAX_PICTURE_BYTES`] will do.
    pub async fn add_row_picture(
        &self,
        id: &str,
        row: usize,
        file: Vec<u8>,
    ) -> Result<(), ServiceError> {
        let decider = &self.0.service.decider;
        let prepared = decider.decode_images(move || prepare(&file)).await?;
        (self.with_sheet(id, move |sheet| sheet.save_picture(row, prepared))).await
    }

    /// A PNG, JPEG or WebP file. `None` if the row has no readable picture.
    pub async fn row_picture(
        &self,
        id: &str,
        row: usize,
        size: PictureSize,
    ) -> Result<Option<Vec<u8>>, ServiceError> {
        let name = picture_file(row, size);
        (self.with_sheet(id, move |sheet| Ok(sheet.folder.read_bytes(&name)?))).await
    }
}

impl OpenSheet {
    /// The inner error is the row's own.
    pub fn picture(&self, row: usize) -> Result<Result<Vec<u8>, String>, StoreError> {
        if let Some(problem) = self.folder.read(&problem_file(row))? {
            return Ok(Err(problem));
        }
        let kept = (self.folder).read_bytes(&picture_file(row, PictureSize::Kept))?;
        Ok(kept.ok_or_else(|| NEVER_CAME.into()))
    }

    fn save_picture(&self, row: usize, prepared: Prepared) -> Result<(), ServiceError> {
        if !self.record.pictures || row >= self.record.rows {
            return Err(invalid(
                "row",
                "the sheet has no such picture; the first is 0",
            ));
        }
        let (folder, kept_file) = (&self.folder, picture_file(row, PictureSize::Kept));
        let has = |name: &str| folder.path(name).exists();
        // Or answers and labels could be about another picture than the row's.
        if has(&kept_file) || has(&problem_file(row)) || self.answers.is_some() {
            return Err(invalid(
                "row",
                "a row gets its picture once, before the first run",
            ));
        }
        match prepared {
            Ok([kept, thumbnail]) => {
                folder.write_bytes(&picture_file(row, PictureSize::Thumbnail), &thumbnail)?;
                Ok(folder.write_bytes(&kept_file, &kept)?)
            }
            Err(problem) => Ok(folder.write(&problem_file(row), &problem)?),
        }
    }
}

fn save_rows(folder: &SheetFolder, name: String, listed: PictureRows) -> Result<(), StoreError> {
    let record = Record {
        format: SHEET_FORMAT,
        name,
        created_at: Timestamp::now(),
        columns: listed.columns,
        rows: listed.rows.len(),
        suggested_column: Some(0),
        pictures: true,
        left_out: listed.left_out,
        ..Record::default()
    };
    let journal = folder.journal(&record.rows_file());
    let mut rows = journal.appender()?;
    for (_, cells) in &listed.rows {
        rows.push(cells)?;
    }
    rows.sync()?;
    folder.save_record(&record)
}

fn prepare(file: &[u8]) -> Prepared {
    if file.len() > MAX_PICTURE_BYTES {
        let most = MAX_PICTURE_BYTES / 1_000_000;
        return Err(format!("the file is larger than {most} MB; scale it down"));
    }
    let both = gavel_picture::shrink_to(file, KEPT_BYTES).and_then(|kept| {
        let thumbnail = gavel_picture::thumbnail(&kept, THUMBNAIL_SIDE)?;
        Ok([kept.into_owned(), thumbnail])
    });
    both.map_err(|error| error.to_string())
}

fn picture_file(row: usize, size: PictureSize) -> String {
    match size {
        PictureSize::Kept => format!("pictures/{row}"),
        PictureSize::Thumbnail => format!("pictures/{row}.thumbnail"),
    }
}

fn problem_file(row: usize) -> String {
    format!("pictures/{row}.problem")
}
