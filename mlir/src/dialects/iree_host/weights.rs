//! IREE's parameters: weights that a program names by scope and key, and that the user gives in files.

use super::Resource;
use crate::dialects::prelude::*;
use crate::syntax::Parametric;
use rustc_hash::FxHashMap;
use warpcheck_ir::closest;

/// The parameters that the program has used, by scope and key.
#[derive(Default)]
struct Loaded(FxHashMap<(String, String), Resource>);

/// `length` bytes of a parameter, from `offset` on.
pub fn part(cx: &mut Lowering, scope: &str, key: &str, offset: Value, length: Value) -> Result<Resource> {
    let whole = load(cx, scope, key)?;
    if let (Some(size), Some(offset), Some(length)) =
        (cx.b.as_int(whole.size), cx.b.as_int(offset), cx.b.as_int(length))
        && offset.saturating_add(length) > size
    {
        let needed = offset.saturating_add(length);
        return Err(Error::invalid(format!("the parameter `{key}` has {size} bytes, and the program needs {needed}")));
    }
    Ok(whole.part(&mut cx.b, key, offset, length))
}

fn load(cx: &mut Lowering, scope: &str, key: &str) -> Result<Resource> {
    let name = (scope.to_owned(), key.to_owned());
    if let Some(&resource) = cx.dialect_state.get_or_default::<Loaded>().0.get(&name) {
        return Ok(resource);
    }
    let Some(entries) = cx.options.parameters.get(scope) else {
        let flag = if scope.is_empty() { "FILE".to_owned() } else { format!("{scope}=FILE") };
        let message = format!("the program needs the parameter `{key}`, and no file is given for its scope");
        let hint = format!("pass --parameters {flag}, with an .irpa or a .safetensors file");
        return Err(Error::invalid(message).hint(hint));
    };
    let Some(bytes) = entries.0.get(key) else {
        let error = Error::invalid(format!("the files of the scope `{scope}` have no parameter `{key}`"));
        return Err(match closest(key, entries.0.keys().map(String::as_str)) {
            Some(meant) => error.hint(format!("they have `{meant}`")),
            None => error,
        });
    };
    let resource = Resource::of_data(cx, &format!("the parameter {key}"), bytes.clone());
    cx.dialect_state.get_or_default::<Loaded>().0.insert(name, resource);
    Ok(resource)
}

/// The attribute, if it is a `#flow.parameter.named` or a `#stream.parameter.named`.
pub fn as_reference(attr: &Attr) -> Option<&Parametric> {
    attr.parametric().filter(|attr| attr.name.ends_with(".parameter.named"))
}

/// `length` bytes of the parameter that an attribute such as `#flow.parameter.named<"scope"::"key">` refers to.
pub fn referenced(cx: &mut Lowering, reference: &Parametric, length: Value) -> Result<Resource> {
    let names: Vec<&str> = reference.values.iter().filter_map(Attr::text).collect();
    let (scope, key) = match names[..] {
        [key] => ("", key),
        [scope, key] => (scope, key),
        _ => return Err(Error::invalid(format!("`#{reference}` does not name a parameter"))),
    };
    let offset = reference.values.iter().find_map(|value| value.get("offset")?.int()).unwrap_or(0);
    let offset = cx.b.index(offset);
    part(cx, scope, key, offset, length)
}

/// Reads `scope::key[%offset]` into `scope`, `keys` and `offsets`. The scope may be left out. In older versions the
/// names are strings, which are added to the attributes `source_scope` and `source_keys`.
pub fn parse_reference(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    if p.peek() == b'"' {
        let mut key = p.attribute()?;
        if p.eat("::") {
            state.set("source_scope", std::mem::replace(&mut key, p.attribute()?));
        }
        state.set("source_key", key);
    } else {
        let mut key = p.operand()?;
        if p.eat("::") {
            // Each entry of a list repeats the scope.
            if state.group("scope").is_empty() {
                state.add("scope", [key]);
            }
            key = p.operand()?;
        }
        state.add("keys", [key]);
    }
    p.format(state, "[ $offsets ]")
}

/// The parts of parameters that the op refers to, which have these `lengths`.
pub fn operands(cx: &mut Lowering, op: &Operation, lengths: &[Value]) -> Result<Vec<Resource>> {
    let scope = match op.optional("scope") {
        Some(id) => string(cx, op, id)?,
        None => op.optional_attr("source_scope", Attr::text)?.unwrap_or_default().to_owned(),
    };
    let mut keys: Vec<String> = op.group("keys").iter().map(|&id| string(cx, op, id)).collect::<Result<_>>()?;
    let written = op.attributes.0.iter().filter(|(name, _)| name.starts_with("source_key"));
    let written = written.flat_map(|(_, attr)| attr.array().unwrap_or(std::slice::from_ref(attr)));
    keys.extend(written.filter_map(Attr::text).map(str::to_owned));
    let offsets = cx.operands(op).indices("offsets")?;
    op.require(
        keys.len() == lengths.len() && offsets.len() == lengths.len(),
        "needs a key and an offset for each part",
    )?;
    (0..keys.len()).map(|i| part(cx, &scope, &keys[i], offsets[i], lengths[i])).collect()
}

fn string(cx: &Lowering, op: &Operation, id: ValueId) -> Result<String> {
    let buffer = Resource::operand(cx, op, id)?;
    let bytes = cx
        .prologue
        .bytes_of(buffer.start.buffer)
        .ok_or_else(|| op.unsupported("with a name that is not a constant"))?;
    Ok(String::from_utf8_lossy(bytes).into_owned())
}
