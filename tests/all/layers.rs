//! Holds the source to the layers of `docs/architecture.md`: no module imports one that imports it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex::Regex;

/// A module imports only from those before it.
const ROOMS: &str = "units dice data rules ai view session store console sim plugin web gui cli fuzzing";
const SUBJECTS: &str = "values creature journal agenda arena access map repertoire modifiers triggers d20 damage saves \
    life goods effects fog movement outcomes attack actions reactions turns time custom resolve drive registry arrival";

type Module = Vec<String>;

/// Each module's code, without its comments and its tests.
fn read_modules(folder: &Path, parent: &Module, into: &mut BTreeMap<Module, String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let module = parent.iter().cloned().chain((name != "mod").then(|| name.to_owned())).collect();
        if name.ends_with("tests") {
            continue;
        } else if path.is_dir() {
            read_modules(&path, &module, into);
        } else {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            into.insert(
                module,
                lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"),
            );
        }
    }
}

/// Every path in `code` that starts at `crate` or `super`, with braces multiplied out.
fn paths_in(code: &str, here: &Module) -> Vec<Module> {
    let token = Regex::new(r"^\s*(\w+|::|[{},*])").unwrap();
    let mut paths = Vec::new();
    for start in Regex::new(r"(?:^|[^:\w])((?:crate|super)::)").unwrap().captures_iter(code) {
        let (mut rest, mut path, mut forks) = (&code[start.get(1).unwrap().start()..], here.clone(), Vec::new());
        let mut last = "::";
        while let Some(next) = token.captures(rest).filter(|next| !forks.is_empty() || last == "::" || &next[1] == "::")
        {
            (rest, last) = (&rest[next[0].len()..], next.get(1).unwrap().as_str());
            match last {
                "crate" => path.clear(),
                "super" => _ = path.pop(),
                "{" => forks.push(path.clone()),
                "," => paths.push(std::mem::replace(&mut path, forks.last().unwrap().clone())),
                "}" => paths.push(std::mem::replace(&mut path, forks.pop().unwrap())),
                "::" => {}
                name => path.push(name.to_owned()),
            }
        }
        paths.push(path);
    }
    paths
}

/// For each module, the modules beside it that it, or anything inside it, imports from.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let (mut modules, mut imports) = (BTreeMap::new(), BTreeMap::<_, BTreeSet<_>>::new());
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Module::new(), &mut modules);
    for (module, code) in &modules {
        for path in paths_in(code, module) {
            let fork = module.iter().zip(&path).position(|(own, other)| own != other);
            if let Some(fork) = fork.filter(|fork| modules.contains_key(&path[..=*fork])) {
                imports.entry(module[..=fork].to_vec()).or_default().insert(path[..=fork].to_vec());
            }
        }
    }
    imports
}

#[test]
fn rooms_and_subjects_import_only_from_earlier_ones() {
    let (imports, mut faults) = (imports(), Vec::new());
    assert!(imports[&vec!["ai".to_owned()]].contains(&vec!["rules".to_owned()]));
    for (module, others) in &imports {
        let order = match &module[..] {
            [_] => ROOMS,
            [room, _] if room == "rules" => SUBJECTS,
            _ => continue,
        };
        let rank = |module: &Module| order.split(' ').position(|name| name == module.last().unwrap()).unwrap();
        faults.extend(others.iter().filter(|other| rank(other) > rank(module)).map(|other| (module, other)));
    }
    assert_eq!(faults, []);
}

#[test]
fn no_module_imports_itself_by_way_of_others() {
    let mut imports = imports();
    // What imports nothing that is left, or is imported by nothing that is left, is in no circle.
    loop {
        let before = imports.clone();
        imports.values_mut().for_each(|others| others.retain(|other| before.contains_key(other)));
        imports.retain(|module, others| !others.is_empty() && before.values().any(|all| all.contains(module)));
        if imports == before {
            break;
        }
    }
    let name = |module: &Module| module.join("::");
    let circles: Vec<_> =
        imports.iter().map(|(module, others)| (name(module), others.iter().map(name).collect::<Vec<_>>())).collect();
    assert!(circles.is_empty(), "{circles:#?}");
}
