//! The one-line language in which an op's row describes its custom form.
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

use crate::syntax::{Arity, OpSyntax};

/// The position of a group of operands.
pub(super) type Group = u32;

pub(super) enum Element {
    Literal(&'static str),
    Operands { group: Group, arity: Arity },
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
pub(super) fn compile(text: &'static str, syntax: &OpSyntax) -> Vec<Element> {
    let (elements, end) = sequence(&mut text.split_whitespace(), syntax);
    assert!(end.is_none(), "the format of `{}` has a stray bracket", syntax.name);
    elements
}

/// The elements up to the word that ends them, and that word.
fn sequence(words: &mut impl Iterator<Item = &'static str>, syntax: &OpSyntax) -> (Vec<Element>, Option<&'static str>) {
    let mut elements = Vec::new();
    while let Some(word) = words.next() {
        elements.push(match word {
            "|" | "}" | "}?" | "}*" => return (elements, Some(word)),
            "{" => choice(words, syntax),
            _ => element(word, syntax),
        });
    }
    (elements, None)
}

fn choice(words: &mut impl Iterator<Item = &'static str>, syntax: &OpSyntax) -> Element {
    let mut choices = Vec::new();
    loop {
        let (elements, end) = sequence(words, syntax);
        choices.push(elements);
        match end.unwrap_or_else(|| panic!("the format of `{}` lacks a bracket", syntax.name)) {
            "|" => {}
            end => return Element::Choice { choices, required: end == "}", repeats: end == "}*" },
        }
    }
}

fn element(word: &'static str, syntax: &OpSyntax) -> Element {
    let find = |name: &str| syntax.group(name.strip_prefix('$')?).map(|group| group as Group);
    let group = |name: &str| find(name).unwrap_or_else(|| panic!("`{}` has no operand `{name}`", syntax.name));
    if let Some((head @ ("result" | "results"), ty)) = word.split_once(':') {
        let ty = match split_call(ty) {
            ("element", operand) => Inferred::Element(group(operand)),
            ("mask", operand) => Inferred::Mask(group(operand)),
            _ if let Some(name) = ty.strip_prefix('$') => find(ty).map_or(Inferred::Attribute(name), Inferred::Same),
            _ => Inferred::Written(ty),
        };
        return Element::Result { ty, all: head == "results" };
    }
    let (head, list) = split_call(word);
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
            let (_, arity) = syntax.groups().nth(group as usize).expect("the group was found by name");
            Element::Operands { group, arity }
        }
        _ if let Some(name) = word.strip_prefix('$') => Element::Attribute { name, typed: false },
        _ if let Some(flag) = word.strip_prefix('?') => {
            let (word, name) = flag.split_once(':').unwrap_or((flag, flag));
            Element::Flag { word, name }
        }
        _ => {
            assert!(list.is_empty(), "the format of `{}` has the unknown element `{word}`", syntax.name);
            Element::Literal(word.trim_matches('\''))
        }
    }
}

/// Splits `head(list)`.
fn split_call(word: &'static str) -> (&'static str, &'static str) {
    word.strip_suffix(')').and_then(|call| call.split_once('(')).unwrap_or((word, ""))
}

#[cfg(test)]
impl crate::syntax::OpTable {
    /// Panics if a format is malformed, or does not mention one of its op's operands.
    pub fn check_formats(&self) {
        for syntax in self.names().filter_map(|name| self.find(name)) {
            let crate::syntax::CustomForm::Format(text) = syntax.form else { continue };
            compile(text, syntax);
            for (name, _) in syntax.groups() {
                assert!(text.contains(&format!("${name}")), "`{}` never reads `{name}`", syntax.name);
            }
        }
    }
}
