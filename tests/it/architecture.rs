//! Dependencies between files point one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The source folders above the engine.
const LAYERS: [&str; 12] = [
    "crates/board/src",
    "crates/players/src",
    "crates/referee/src",
    "crates/protocol/src",
    "crates/store/src",
    "crates/tournament/src",
    "crates/catalog/src",
    "crates/course/src",
    "crates/server/src",
    "crates/cli/src",
    "crates/python/src",
    "src",
];

/// A module's path within its crate, such as `["api", "games"]`.
type Module = Vec<String>;

fn modules(folder: &Path, path: &Module, found: &mut BTreeMap<Module, PathBuf>) {
    for file in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = file.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = if ["lib", "mod"].contains(&&*name) { path.clone() } else { [path, &[name][..]].concat() };
        if file.is_dir() {
            modules(&file, &own, found);
        } else if file.extension().is_some_and(|extension| extension == "rs") {
            found.insert(own, file);
        }
    }
}

/// The paths that a text names, with `a::{b, c}` spelt out. Comments and tests are left out.
fn paths(source: &str) -> Vec<Module> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: String = code.lines().flat_map(|line| [line.split("//").next().unwrap(), " "]).collect();
    let code =
        code.replace("::{", " OPEN ").replace("::", " JOIN ").replace('{', " BLOCK ").replace('}', " CLOSE ");
    let mut paths = Vec::new();
    let mut prefixes = vec![Module::new()];
    let mut path = Module::new();
    let mut is_joined = false;
    for word in code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()) {
        match word {
            "JOIN" => {}
            "OPEN" => prefixes.push(std::mem::take(&mut path)),
            "BLOCK" => prefixes.push(Module::new()),
            "CLOSE" => prefixes.truncate((prefixes.len() - 1).max(1)),
            _ if is_joined => path.push(word.to_owned()),
            _ => paths.push(std::mem::replace(
                &mut path,
                [prefixes.last().unwrap(), &[word.to_owned()][..]].concat(),
            )),
        }
        is_joined = word == "JOIN";
    }
    paths.push(path);
    paths.retain(|path| path.len() > 1);
    paths
}

/// The modules whose items `module` names. An item that a parent passes on counts as the parent's.
fn imports(module: &Module, source: &str, all: &BTreeMap<Module, PathBuf>) -> BTreeSet<Module> {
    let target = |path: Module| {
        let ups = path.iter().take_while(|name| *name == "super").count();
        let mut full = if path[0] == "crate" {
            path[1..].to_vec()
        } else {
            [&module[..module.len() - ups], &path[ups..]].concat()
        };
        while !all.contains_key(&full) {
            full.pop();
        }
        full
    };
    paths(source).into_iter().map(target).filter(|target| target != module).collect()
}

/// The modules that are on a cycle, or depend on one.
fn entangled(mut graph: BTreeMap<Module, BTreeSet<Module>>) -> Vec<Module> {
    loop {
        let left: BTreeSet<_> = graph.keys().cloned().collect();
        graph.retain(|_, imports| !imports.is_disjoint(&left));
        if graph.len() == left.len() {
            return left.into_iter().collect();
        }
    }
}

#[test]
fn no_file_above_the_engine_is_in_an_import_cycle() {
    for layer in LAYERS {
        let mut all = BTreeMap::new();
        modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join(layer), &Module::new(), &mut all);
        let read = |(module, file): (&Module, &PathBuf)| {
            (module.clone(), imports(module, &std::fs::read_to_string(file).unwrap(), &all))
        };
        assert_eq!(entangled(all.iter().map(read).collect()), Vec::<Module>::new(), "in {layer}");
    }
}

#[test]
fn a_cycle_through_a_parent_or_a_group_of_imports_is_noticed() {
    let files = [
        ("", "pub use a::A;"),
        ("a", "use crate::{b::{B}, c};"),
        ("b", "fn f() { super::A::new() }"),
        ("c", "use std::fmt;"),
    ];
    let module = |name: &str| name.split_terminator("::").map(str::to_owned).collect::<Module>();
    let all = files.iter().map(|(name, _)| (module(name), PathBuf::new())).collect();
    let graph =
        files.iter().map(|(name, source)| (module(name), imports(&module(name), source, &all))).collect();
    assert_eq!(entangled(graph), ["", "a", "b"].map(module));
}
