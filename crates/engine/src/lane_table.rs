//! Numbers that many drones share are stored once, in a table, and spread over lanes when needed.

/// Declares a row of `f32`s, and its counterpart with one row in each lane.
macro_rules! lane_table {
    ($(#[$doc:meta])* $row:ident => $lanes:ident { $($(#[$field_doc:meta])* $field:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
        pub(crate) struct $row {
            $($(#[$field_doc])* pub $field: f32,)*
        }

        #[allow(dead_code, reason = "only scalar code reads some of a row's fields")]
        pub(crate) struct $lanes<S: fearless_simd::Simd> {
            $(pub $field: swarmtrack_spatial::F32s<S>,)*
        }

        impl<S: fearless_simd::Simd> $lanes<S> {
            /// Each lane gets the row of `table` that `rows` names for it.
            #[inline(always)]
            pub fn load(simd: S, table: &[$row], rows: &[u32; swarmtrack_spatial::LANES]) -> Self {
                use fearless_simd::prelude::*;
                use swarmtrack_spatial::{LANES, U32s, splat};

                #[derive(Default)]
                struct Columns {
                    $($field: [f32; LANES],)*
                }

                #[inline(never)]
                fn transpose(table: &[$row], rows: &[u32; LANES]) -> Columns {
                    let mut columns = Columns::default();
                    for (lane, &row) in rows.iter().enumerate() {
                        let row = &table[row as usize];
                        $(columns.$field[lane] = row.$field;)*
                    }
                    columns
                }

                // Neighbors mostly come from one flock.
                if U32s::load_array_ref(simd, rows).simd_eq(rows[0]).all_true() {
                    let row = &table[rows[0] as usize];
                    return Self { $($field: splat(simd, row.$field),)* };
                }
                let columns = transpose(table, rows);
                Self { $($field: columns.$field.simd_into(simd),)* }
            }
        }
    };
}

pub(crate) use lane_table;
