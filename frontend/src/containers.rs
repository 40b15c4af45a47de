//! Which of the pointers in an object lead to its data.

use atomcc_pragma::hint_name::is_view;

use crate::bridge::{Clang, Field, TypeKind, Variable};

/// What containers call the type of their elements.
const ELEMENT_TYPES: [&str; 2] = ["value_type", "element_type"];

/// So many elements of a member array are looked at, and so many pointers of an object.
const MAX_ELEMENTS: i64 = 8;
const MAX_POINTERS: usize = 64;

/// A pointer, or a reference, somewhere in an object.
#[derive(Clone)]
pub struct Pointer<'a> {
    pub offset: i64,
    pub pointee: Variable<'a>,
    /// The members that lead to it, for as far as they are public.
    path: String,
}

/// The pointers to an object's data: none, one, or like a vector's `begin` and `end` some that stand
/// for one. If the object has several kinds of data, the error has the members that tell them apart.
pub fn data_pointers<'a>(
    clang: Clang,
    object: &Variable<'a>,
) -> Result<Vec<Pointer<'a>>, Vec<String>> {
    let pointers = in_class(clang, object);
    let is_one = pointers.windows(2).all(|pair| {
        pair[0].path == pair[1].path && pair[0].pointee.type_id == pair[1].pointee.type_id
    });
    if is_one || is_view(&object.class.read()) {
        return Ok(pointers);
    }
    let mut members: Vec<_> = pointers.into_iter().map(|pointer| pointer.path).collect();
    members.dedup();
    members.retain(|path| !path.is_empty());
    Err(members)
}

/// The array that is all of an object's data, as in `std::array`.
pub fn only_array<'a>(object: &Variable<'a>) -> Option<Field<'a>> {
    let [field] = object.fields()[..] else { return None };
    match field.is.ty {
        _ if field.is_reference => None,
        TypeKind::Array => Some(field),
        _ => only_array(&field.is)
            .map(|array| Field { offset: field.offset + array.offset, ..array }),
    }
}

/// Leaves out a class's bookkeeping, such as the pointer to an allocator or to a reference count.
fn in_class<'a>(clang: Clang, object: &Variable<'a>) -> Vec<Pointer<'a>> {
    let each = object.fields().into_iter().flat_map(|field| in_field(clang, field));
    let mut pointers: Vec<_> = each.take(MAX_POINTERS).collect();
    let mut prefer = |is_data: &dyn Fn(&Variable) -> bool| {
        if pointers.iter().any(|pointer| is_data(&pointer.pointee)) {
            pointers.retain(|pointer| is_data(&pointer.pointee));
        }
    };
    // All that a view points to is data.
    if !is_view(&object.class.read()) {
        let elements = ELEMENT_TYPES.map(|name| object.member_type(name));
        prefer(&|pointee| elements.contains(&pointee.type_id));
    }
    prefer(&|pointee| !pointee.is_polymorphic);
    pointers
}

fn in_field<'a>(clang: Clang, field: Field<'a>) -> Vec<Pointer<'a>> {
    let to = |pointee| vec![Pointer { offset: 0, pointee, path: String::new() }];
    let mut pointers = match field.is.ty {
        _ if field.is_reference => to(field.is),
        TypeKind::Pointer => to(field.is.element(clang).is),
        TypeKind::Class => in_class(clang, &field.is),
        TypeKind::Array => in_array(clang, field),
        TypeKind::Other | TypeKind::Unknown => vec![],
    };
    let name = field.is.name.read();
    for pointer in &mut pointers {
        pointer.offset += field.offset;
        pointer.path = match pointer.path.as_str() {
            _ if !field.is_public => String::new(),
            rest if name.is_empty() || rest.is_empty() => format!("{name}{rest}"),
            rest => format!("{name}.{rest}"),
        };
    }
    pointers
}

/// No name can select an element, so the pointers of all have one path.
fn in_array<'a>(clang: Clang, array: Field<'a>) -> Vec<Pointer<'a>> {
    let element = array.is.element(clang);
    let in_first = in_field(clang, Field { is_public: false, ..element });
    let count = array.size.checked_div(element.size).unwrap_or(0).min(MAX_ELEMENTS);
    let in_element = |index| {
        let moved = move |first: &Pointer<'a>| Pointer {
            offset: first.offset + index * element.size,
            ..first.clone()
        };
        in_first.iter().map(moved)
    };
    (0..count).flat_map(in_element).take(MAX_POINTERS).collect()
}
