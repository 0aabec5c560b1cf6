//! A folder of figures: each as SVG, PNG, PDF and CSV, and all listed in `captions.csv`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree, fontdb};
use stabilab_findings::{CsvTable, csv_text};
use stabilab_store::{Output, remove_file, write_atomically};
use stabilab_study::Error;

use super::{Figure, draw, text};
use crate::markup::{Table, check_table, table_files, write_table};

const CAPTIONS: Output<'_> = Output::new("captions.csv", "figure,title,caption");
const FORMATS: [&str; 4] = ["svg", "png", "pdf", "csv"];
/// The width of a PNG file, which is over 300 dots to the inch in a paper's column.
const DOTS: f32 = 1000.0;
/// Those of SVG.
const PIXELS_IN_INCH: f32 = 96.0;
const INCHES_IN_METRE: f32 = 39.370_08;

/// A figure whose files exist.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drawn {
    /// The stem of its files.
    pub name: String,
    /// What it shows.
    pub title: String,
    /// How to read it.
    pub caption: String,
    /// The content of each file, in the order of `FORMATS`.
    files: Vec<Vec<u8>>,
    paper_table: Option<Table>,
}

impl Figure {
    /// The drawing.
    pub fn svg(&self) -> Result<String, Error> {
        draw::svg(self).map_err(|cause| self.failure(cause))
    }
}

impl Drawn {
    /// Draws figures in parallel.
    pub fn all(figures: &[Figure]) -> Result<Vec<Self>, Error> {
        figures.par_iter().map(Self::of).collect()
    }

    fn of(figure: &Figure) -> Result<Self, Error> {
        static FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
            let mut fonts = fontdb::Database::new();
            fonts.load_font_source(fontdb::Source::Binary(Arc::new(text::font())));
            Arc::new(fonts)
        });
        let svg = figure.svg()?;
        let options = Options { fontdb: FONTS.clone(), ..Options::default() };
        let tree = Tree::from_str(&svg, &options).map_err(|cause| figure.failure(cause))?;
        let density = DOTS / tree.size().width();
        let [width, height] =
            [tree.size().width(), tree.size().height()].map(|side| (side * density).round() as u32);
        let mut pixmap =
            Pixmap::new(width, height).ok_or_else(|| figure.failure("it has no area"))?;
        resvg::render(&tree, Transform::from_scale(density, density), &mut pixmap.as_mut());
        let png = png(&pixmap, density * PIXELS_IN_INCH).map_err(|cause| figure.failure(cause))?;
        let pdf = svg2pdf::to_pdf(
            &tree,
            Default::default(),
            svg2pdf::PageOptions { dpi: PIXELS_IN_INCH },
        )
        .map_err(|cause| figure.failure(cause))?;
        let csv = figure.table().bytes().map_err(|cause| figure.failure(cause))?;

        Ok(Self {
            name: figure.name.clone(),
            title: figure.title.clone(),
            caption: figure.full_caption(),
            files: vec![svg.into_bytes(), png, with_sorted_resources(&pdf), csv],
            paper_table: figure.paper_table.clone(),
        })
    }

    /// Its SVG file.
    pub(crate) fn svg(&self) -> &[u8] {
        &self.files[0]
    }
}

/// With its resolution, so that a document places it at the figure's own width.
fn png(pixmap: &Pixmap, dots_in_inch: f32) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, pixmap.width(), pixmap.height());
    let dots = (dots_in_inch * INCHES_IN_METRE).round() as u32;
    encoder.set_pixel_dims(Some(png::PixelDimensions {
        xppu: dots,
        yppu: dots,
        unit: png::Unit::Meter,
    }));

    // A figure is opaque, so its premultiplied colours are the plain ones.
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(pixmap.data())?;
    Ok(file)
}

/// svg2pdf lists a page's resources, one to a line, in the order of a hash map. Sorting those lines
/// makes the file the same on every run, and moves no object.
fn with_sorted_resources(pdf: &[u8]) -> Vec<u8> {
    let is_resource = |line: &[u8]| {
        let named = [b"/xo", b"/gs"].iter().any(|kind| line.trim_ascii_start().starts_with(*kind));
        named && line.ends_with(b" 0 R\n")
    };
    let mut lines: Vec<&[u8]> = pdf.split_inclusive(|&byte| byte == b'\n').collect();
    lines.chunk_by_mut(|a, b| is_resource(a) && is_resource(b)).for_each(<[_]>::sort_unstable);
    lines.concat()
}

/// The name, title and caption of each figure that was last written. A name cannot leave the folder.
fn listed(folder: &Path) -> Vec<[String; 3]> {
    let rows = CAPTIONS
        .written(folder)
        .and_then(|path| CsvTable::read(&path).ok())
        .unwrap_or_default()
        .rows;
    let is_plain = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let entries = rows.into_iter().filter_map(|row| <[String; 3]>::try_from(row).ok());
    entries.filter(|[name, ..]| is_plain(name)).collect()
}

fn paths(folder: &Path, name: &str, formats: &[&str]) -> Vec<PathBuf> {
    formats.iter().map(|format| folder.join(format!("{name}.{format}"))).collect()
}

/// The files that figures of these names would take.
pub(crate) fn possible_files(folder: &Path, names: &[String]) -> Vec<PathBuf> {
    let figures = names.iter().flat_map(|name| paths(folder, name, &FORMATS));
    figures.chain([folder.join(CAPTIONS.name)]).collect()
}

/// The files of the listed figures, and last the list. Other files in the folder are the user's.
pub(crate) fn figure_files(folder: &Path) -> Vec<PathBuf> {
    let files = |name: &str| [paths(folder, name, &FORMATS), table_files(folder, name)].concat();
    let figures = listed(folder).into_iter().flat_map(|[name, ..]| files(&name));
    figures.chain(CAPTIONS.written(folder)).collect()
}

/// Makes these the figures of `folder`.
pub fn write_figures(folder: &Path, figures: &[Drawn]) -> Result<(), Error> {
    let tabled = || figures.iter().filter(|figure| figure.paper_table.is_some());
    tabled().try_for_each(|figure| check_table(folder, &figure.name))?;
    let old = listed(folder);

    write_formats(folder, figures, &FORMATS)?;
    old.iter().try_for_each(|[name, ..]| write_table(folder, name, None))?;
    tabled().try_for_each(|figure| write_table(folder, &figure.name, figure.paper_table.as_ref()))
}

/// The same, with the SVG files alone.
pub fn write_svg_figures(folder: &Path, figures: &[Drawn]) -> Result<(), Error> {
    write_formats(folder, figures, &FORMATS[..1])
}

fn write_formats(folder: &Path, figures: &[Drawn], formats: &[&str]) -> Result<(), Error> {
    let old: Vec<String> = listed(folder).into_iter().map(|[name, ..]| name).collect();
    for figure in figures.iter().filter(|figure| !old.contains(&figure.name)) {
        for (path, content) in paths(folder, &figure.name, formats).iter().zip(&figure.files) {
            if path.symlink_metadata().is_ok() && !fs::read(path).is_ok_and(|had| had == *content) {
                return Err(Error::in_the_way(path));
            }
        }
    }

    let stale = old.iter().filter(|name| figures.iter().all(|figure| figure.name != **name));
    stale.flat_map(|name| paths(folder, name, formats)).try_for_each(|path| remove_file(&path))?;

    // The list goes first, so that a stop at any moment leaves no file unlisted.
    let mut captions = CsvTable::new(["figure", "title", "caption"]);
    for figure in figures {
        captions.push([&figure.name, &figure.title, &figure.caption].map(|text| csv_text(text)));
    }

    captions.write(folder, CAPTIONS)?;
    for figure in figures {
        for (path, content) in paths(folder, &figure.name, formats).iter().zip(&figure.files) {
            write_atomically(path, content)?;
        }
    }
    Ok(())
}

pub(crate) fn remove_figures(folder: &Path) -> Result<(), Error> {
    figure_files(folder).iter().try_for_each(|path| remove_file(path))?;
    // It stays if it holds files of the user's.
    let _ = fs::remove_dir(folder);
    Ok(())
}
