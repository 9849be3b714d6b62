use ::grid::{Grid, Order};

#[test]
fn equal_grids_hash_alike_whatever_their_order_in_memory() {
    let by_rows = Grid::<u8>::new_with_order(2, 2, Order::RowMajor);
    let by_columns = Grid::<u8>::new_with_order(2, 2, Order::ColumnMajor);
    assert_eq!(by_rows, by_columns);
    assert_eq!(crate::hash_of(&by_rows), crate::hash_of(&by_columns));
}
