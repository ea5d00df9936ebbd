//! New NumPy arrays that the engine fills. Clearing each first, and having NumPy's borrows checked, would take as long
//! as a step of a small game.
#![allow(unsafe_code)]

use numpy::ndarray::{Dimension, IntoDimension};
use numpy::{Element, PyArray, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;

/// What an array holds, and the type as which the engine writes that.
///
/// # Safety
///
/// The two have the same layout, any bits are a valid `Raw`, and the array needs no cleaning up of its elements.
pub unsafe trait Plain: Element {
    type Raw: Send;
}

// SAFETY, for all: they are plain numbers. Rust never reads the flags as `bool`.
unsafe impl Plain for u8 {
    type Raw = u8;
}
unsafe impl Plain for bool {
    type Raw = u8;
}
unsafe impl Plain for i64 {
    type Raw = i64;
}
unsafe impl Plain for f32 {
    type Raw = f32;
}

/// `fill` must write every element, or else fail. It also gives a result of its own.
pub fn filled<'py, T: Plain, D: Dimension, R>(
    py: Python<'py>,
    shape: impl IntoDimension<Dim = D>,
    fill: impl FnOnce(&mut [T::Raw]) -> PyResult<R>,
) -> PyResult<(Bound<'py, PyArray<T, D>>, R)> {
    // SAFETY: the array is contiguous and aligned, and nothing else can reach it until it is returned.
    unsafe {
        let array = PyArray::<T, D>::new(py, shape, false);
        let result = fill(std::slice::from_raw_parts_mut(array.data().cast(), array.len()))?;
        Ok((array, result))
    }
}
