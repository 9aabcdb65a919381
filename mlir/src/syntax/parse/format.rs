//! The one-line language in which an op's row gives its custom syntax.
//!
//! A format is a list of these, with spaces between them:
//!
//! | element | reads |
//! |---|---|
//! | `to`, `,`, `[`, `->`, `'{'` | that word or punctuation |
//! | `$name` | the operands of that group, if the row has one; else an attribute, a keyword or a type |
//! | `typed($name)` | an attribute with its `: type` |
//! | `?word`, `?word:name` | the word, if it is there, as a unit attribute |
//! | `clauses` | any of `word`, `word(value)`, `word<value>` and `word = value` on the line, as attributes |
//! | `mixed($name,attr)` | `[%a, 4]` or `(%a, 4)`: the operands, and a list with `DYNAMIC` in their places |
//! | `type`, `type($a,$b,result)` | one type, which those operands and one more result have |
//! | `types($a)`, `types(result)`, `types($a,result)` | a type for each operand of the group, or a list for the results |
//! | `functional`, `functional($a)` | `(types) -> types`, for all operands or one group, and the results |
//! | `result:index`, `result:$a`, `result:element($a)`, `result:mask($a)` | nothing, and adds a result of that type |
//! | `results:index`, `results:$a` | nothing, and adds all remaining named results, or one for each operand |
//! | `symbol` | `private @name`, as `sym_visibility` and `sym_name` |
//! | `signature` | a function's arguments and results |
//! | `arguments`, `assignments($a)` | `(%x: type, …)` or `(%x = %a, …)`, as arguments of the next region |
//! | `region` | a region |
//! | `successor($a)` | `^block(%a : type)` |
//! | `{ … \| … }`, `{ … }?`, `{ … }*` | one of the choices, at most one, or any number; the first token decides |
//!
//! Attribute dictionaries and properties may stand between any two elements, so formats leave them out.

use crate::dialects::OpDef;

/// The position of a group of operands.
pub(super) type Group = u32;

pub(super) enum Element {
    Literal(&'static str),
    Operands { group: Group, many: bool, required: bool },
    Attribute { name: &'static str, typed: bool },
    Flag { word: &'static str, name: &'static str },
    Clauses,
    Mixed(Group, &'static str),
    Type { groups: Vec<Group>, results: usize },
    Types { group: Option<Group>, results: bool },
    Functional(Option<Group>),
    Result { ty: Inferred, all: bool },
    Symbol,
    Signature,
    Arguments,
    Assignments(Group),
    Region,
    Successor(Option<Group>),
    Choice { choices: Vec<Vec<Element>>, required: bool, repeats: bool },
}

pub(super) enum Inferred {
    Written(&'static str),
    Same(Group),
    Element(Group),
    Mask(Group),
    /// The type of a typed attribute.
    Attribute(&'static str),
}

/// Panics if the format is malformed, which a test of the whole table rules out.
pub(super) fn compile(text: &'static str, def: &OpDef) -> Vec<Element> {
    let (elements, end) = sequence(&mut text.split_whitespace(), def);
    assert!(end.is_none(), "the format of `{}` has a stray bracket", def.name);
    elements
}

/// The elements up to the word that ends them, and that word.
fn sequence(words: &mut impl Iterator<Item = &'static str>, def: &OpDef) -> (Vec<Element>, Option<&'static str>) {
    let mut elements = Vec::new();
    while let Some(word) = words.next() {
        elements.push(match word {
            "|" | "}" | "}?" | "}*" => return (elements, Some(word)),
            "{" => choice(words, def),
            _ => element(word, def),
        });
    }
    (elements, None)
}

fn choice(words: &mut impl Iterator<Item = &'static str>, def: &OpDef) -> Element {
    let mut choices = Vec::new();
    loop {
        let (elements, end) = sequence(words, def);
        choices.push(elements);
        match end.unwrap_or_else(|| panic!("the format of `{}` lacks a bracket", def.name)) {
            "|" => {}
            end => return Element::Choice { choices, required: end == "}", repeats: end == "}*" },
        }
    }
}

fn element(word: &'static str, def: &OpDef) -> Element {
    let find = |name: &str| def.group(name.strip_prefix('$')?).map(|group| group as Group);
    let group = |name: &str| find(name).unwrap_or_else(|| panic!("`{}` has no operand `{name}`", def.name));
    if let Some((head @ ("result" | "results"), ty)) = word.split_once(':') {
        let ty = match call(ty) {
            ("element", operand) => Inferred::Element(group(operand)),
            ("mask", operand) => Inferred::Mask(group(operand)),
            _ if let Some(name) = ty.strip_prefix('$') => find(ty).map_or(Inferred::Attribute(name), Inferred::Same),
            _ => Inferred::Written(ty),
        };
        return Element::Result { ty, all: head == "results" };
    }
    let (head, list) = call(word);
    let groups = || list.split(',').filter(|name| !name.is_empty() && *name != "result").map(group);
    let results = list.split(',').filter(|&name| name == "result").count();
    match head {
        "type" => Element::Type { groups: groups().collect(), results },
        "types" => Element::Types { group: groups().next(), results: results > 0 },
        "functional" => Element::Functional(groups().next()),
        "typed" => Element::Attribute { name: &list[1..], typed: true },
        "mixed" if let Some((operands, name)) = list.split_once(',') => Element::Mixed(group(operands), name),
        "assignments" => Element::Assignments(group(list)),
        "successor" => Element::Successor(groups().next()),
        "clauses" => Element::Clauses,
        "symbol" => Element::Symbol,
        "signature" => Element::Signature,
        "arguments" => Element::Arguments,
        "region" => Element::Region,
        _ if let Some(group) = find(word) => {
            let kind = def.groups().nth(group as usize).and_then(|(_, kind)| kind);
            Element::Operands { group, many: kind == Some('*'), required: kind.is_none() }
        }
        _ if let Some(name) = word.strip_prefix('$') => Element::Attribute { name, typed: false },
        _ if let Some(flag) = word.strip_prefix('?') => {
            let (word, name) = flag.split_once(':').unwrap_or((flag, flag));
            Element::Flag { word, name }
        }
        _ => {
            assert!(list.is_empty(), "the format of `{}` has the unknown element `{word}`", def.name);
            Element::Literal(word.trim_matches('\''))
        }
    }
}

/// Splits `head(list)`.
fn call(word: &'static str) -> (&'static str, &'static str) {
    word.strip_suffix(')').and_then(|call| call.split_once('(')).unwrap_or((word, ""))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialects::{self, Syntax};

    #[test]
    fn every_format_compiles_and_reads_every_operand() {
        for def in dialects::all() {
            let Syntax::Format(text) = def.syntax else { continue };
            compile(text, def);
            for (name, _) in def.groups() {
                assert!(text.contains(&format!("${name}")), "`{}` never reads `{name}`", def.name);
            }
        }
    }
}
