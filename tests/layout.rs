//! The source keeps its shape: no file is left out of its crate, and no files import each other in
//! a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The code of each module of a package, by its path from the root.
type Modules = BTreeMap<Vec<String>, String>;

fn packages() -> Vec<(PathBuf, Modules)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let crates = fs::read_dir(root.join("crates")).unwrap().map(|entry| entry.unwrap().path());
    let read = |package: PathBuf| {
        let mut modules = Modules::new();
        add_modules(&package.join("src"), &[], &mut modules);
        (package, modules)
    };
    crates.chain([root.join("experiments"), root.to_owned()]).map(read).collect()
}

fn add_modules(folder: &Path, parent: &[String], modules: &mut Modules) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let own = if ["lib", "mod"].contains(&stem) { vec![] } else { vec![stem.to_owned()] };
        let module = [parent, &own].concat();
        if ["bin", "main"].contains(&stem) {
        } else if path.is_dir() {
            add_modules(&path, &module, modules);
        } else if path.extension().unwrap() == "rs" {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            let code: Vec<&str> = code.filter(|line| !line.trim().starts_with("//")).collect();
            modules.insert(module, code.join("\n"));
        }
    }
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !(c.is_alphanumeric() || c == '_')).filter(|word| !word.is_empty())
}

fn defines(code: &str, item: &str) -> bool {
    let kinds = ["struct", "enum", "trait", "type", "const", "static", "fn"];
    code.lines().filter(|line| !line.starts_with(' ')).any(|line| {
        let mut words = words(line).skip_while(|word| !kinds.contains(word));
        words.find(|word| !kinds.contains(word)) == Some(item)
    })
}

/// The modules that define what this one names. To export something is not to import it.
fn imports<'a>(module: &[String], modules: &'a Modules) -> BTreeSet<&'a Vec<String>> {
    let mut found = BTreeSet::new();
    let is_export = |code: &str| code.trim_start().starts_with("pub") && code.contains(" use ");
    for statement in modules[module].split(';').filter(|statement| !is_export(statement)) {
        let paths: Vec<&str> = match statement.trim_start().strip_prefix("use ") {
            Some(tree) => vec![tree],
            None => statement.split(|c: char| !(c.is_alphanumeric() || "_:".contains(c))).collect(),
        };
        for path in paths.into_iter().filter(|path| path.contains("::")) {
            let mut place = module.to_vec();
            let mut is_ours = false;
            for word in words(path) {
                let child = [&place[..], &[word.to_owned()]].concat();
                match word {
                    "crate" => place.clear(),
                    "super" => _ = place.pop(),
                    "self" => {}
                    _ if modules.contains_key(&child) && !path.contains('{') => place = child,
                    _ if modules.contains_key(&child) && path.contains(&format!("{word}::")) => {
                        place = child
                    }
                    _ if !is_ours => break,
                    _ => {
                        let below = modules.iter().filter(|(other, _)| other.starts_with(&place));
                        let owner = below.into_iter().find(|(_, code)| defines(code, word));
                        let child = modules.get_key_value(&child);
                        found.extend(owner.or(child).map(|(other, _)| other));
                        if !path.contains('{') {
                            break;
                        }
                    }
                }
                is_ours = true;
            }
        }
    }
    found.retain(|other| *other != module);
    found
}

#[test]
fn every_file_is_a_module() {
    for (package, modules) in packages() {
        for (name, parent) in modules.keys().filter_map(|module| module.split_last()) {
            let line = format!("mod {name};");
            assert!(modules[parent].contains(&line), "{package:?} lacks `{line}` in {parent:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut circles = Vec::new();
    for (package, modules) in packages() {
        let mut left: BTreeMap<_, _> =
            modules.keys().map(|module| (module, imports(module, &modules))).collect();
        assert!(left.values().any(|imported| !imported.is_empty()), "{package:?}");
        // What remains once nothing more can be taken from either end is on a circle.
        while let Some(end) = left.keys().copied().find(|module| {
            !left[module].iter().any(|other| left.contains_key(other))
                || !left.values().any(|imported| imported.contains(module))
        }) {
            left.remove(end);
        }
        for (module, imported) in &left {
            let imported = imported.iter().filter(|other| left.contains_key(*other));
            let names: Vec<String> = imported.map(|other| other.join("::")).collect();
            circles.push(format!("{package:?}: {:?} imports {names:?}", module.join("::")));
        }
    }
    assert!(circles.is_empty(), "\n{}", circles.join("\n"));
}

/// A name that is spelled out could be misspelt, and would then find nothing.
#[test]
fn quantities_and_constants_are_looked_up_by_their_handles() {
    let handles = fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/estimator/src/names.rs"),
    )
    .unwrap();
    let names: Vec<&str> = handles.split('"').skip(1).step_by(2).collect();
    let lookups = [".estimate(", ".proved_bound(", "constants.get(", "constants.set(", ".count("];

    for (package, modules) in packages() {
        for (module, code) in modules {
            for (lookup, name) in
                lookups.iter().flat_map(|lookup| names.iter().map(move |name| (lookup, name)))
            {
                let call = format!("{lookup}\"{name}\"");
                assert!(!code.contains(&call), "{package:?} {module:?} has {call}");
            }
        }
    }
}
