//! `anygame backup`

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anygame_store::Store;
use serde_json::json;

use super::data::DataArgs;
use super::failure::CommandResult;
use super::output::{Report, counted};

/// All but the store itself, the locks, and the circuits, which are built again.
const FOLDERS: [&str; 3] = ["games", "library", "models"];
/// Links are followed, and may lead in a circle.
const MAX_DEPTH: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    /// A folder that does not exist yet. It becomes a data folder of its own
    #[arg(value_name = "DIR")]
    target: PathBuf,
    #[command(flatten)]
    data: DataArgs,
}

/// Gives the number of files.
fn copy(source: &Path, target: &Path, depth: usize) -> Result<usize, String> {
    let failed = |error: io::Error| format!("cannot copy {}: {error}", source.display());
    let kind = match source.metadata() {
        // The server has removed it meanwhile.
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(0),
        found => found.map_err(failed)?,
    };
    if kind.is_file() {
        let mut copied = File::create_new(target).map_err(failed)?;
        io::copy(&mut File::open(source).map_err(failed)?, &mut copied)
            .and_then(|_| copied.sync_all())
            .map_err(failed)?;
    } else if kind.is_dir() && depth == MAX_DEPTH {
        return Err(failed(io::Error::other("its folders go too deep; does a link lead in a circle?")));
    } else if kind.is_dir() {
        fs::create_dir(target).map_err(failed)?;
        let copy_entry = |entry: io::Result<fs::DirEntry>| {
            let entry = entry.map_err(failed)?;
            copy(&entry.path(), &target.join(entry.file_name()), depth + 1)
        };
        return source.read_dir().map_err(failed)?.map(copy_entry).sum();
    }
    Ok(usize::from(kind.is_file()))
}

/// It will hold grades, sources and the hashes of passwords.
fn make_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::create_dir(path)?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

/// The store goes first, so that whatever file it names is there to be copied.
fn fill(store: Option<Store>, source: &Path, folder: &Path) -> CommandResult<usize> {
    let is_inside = |name: &&str| {
        source
            .join(name)
            .canonicalize()
            .is_ok_and(|own| folder.canonicalize().is_ok_and(|path| path.starts_with(own)))
    };
    if let Some(name) = FOLDERS.into_iter().find(is_inside) {
        return Err(format!("a backup cannot be inside the folder {name}, of which it has a copy").into());
    }
    let stores = store.map(|store| store.copy_into(folder)).transpose()?.iter().count();
    let others = FOLDERS.iter().map(|name| copy(&source.join(name), &folder.join(name), 0));
    Ok(stores + others.sum::<Result<usize, _>>()?)
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let source = args.data.folder();
    let shown = args.target.display();
    let store = Store::peek(&source)?;
    if store.is_none() && !FOLDERS.iter().any(|name| source.join(name).is_dir()) {
        return Err(format!(
            "{} has no data of anygame's; name the data folder with --data",
            source.display()
        )
        .into());
    } else if args.target.symlink_metadata().is_ok() {
        return Err(
            format!("{shown} exists already; give a new name, so that no backup is overwritten").into()
        );
    }
    // Only a whole copy ever has the name that was asked for.
    let name = args.target.file_name().unwrap_or_default().to_string_lossy();
    let partial = args.target.with_file_name(format!("{name}.partial-{}", std::process::id()));
    let unwritable = |error: io::Error| format!("cannot write {shown}: {error}");
    make_private_folder(&partial).map_err(unwritable)?;
    let files = fill(store, &source, &partial)
        .and_then(|files| Ok(fs::rename(&partial, &args.target).map(|()| files).map_err(unwritable)?))
        .inspect_err(|_| drop(fs::remove_dir_all(&partial)))?;
    Ok(Report {
        text: format!(
            "{} copied to {shown}, which `anygame serve --data` can use as it is",
            counted(files, "file")
        ),
        json: json!({ "folder": shown.to_string(), "files": files }),
    })
}
