//! State that belongs to one dialect, such as IREE's bindings.

use std::any::Any;

/// Holds at most one value of each type. A dialect declares a type of its own for what it keeps here.
#[derive(Default)]
pub struct DialectState(Vec<Box<dyn Any>>);

impl DialectState {
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.iter().find_map(|state| state.downcast_ref())
    }

    pub fn get_or_default<T: Any + Default>(&mut self) -> &mut T {
        if self.get::<T>().is_none() {
            self.0.push(Box::new(T::default()));
        }
        self.0.iter_mut().find_map(|state| state.downcast_mut()).expect("it was just added")
    }
}
