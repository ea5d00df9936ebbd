//! Gives the compiler a version that changes with its source, by which compiled games are cached.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> std::io::Result<()> {
    if path.is_file() {
        return std::fs::read(path).map(|bytes| bytes.hash(hasher));
    }
    let mut paths = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| hash_files(path, hasher))
}

fn main() -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in ["src", "../rules/src"] {
        println!("cargo::rerun-if-changed={folder}");
        hash_files(folder.as_ref(), &mut hasher)?;
    }
    println!("cargo::rustc-env=ANYGAME_COMPILER={:016x}", hasher.finish());
    Ok(())
}
