package hbase

import "slices"

// markerPrefixes are the names of the delete markers in the hbase shell. No family name can contain a slash.
var markerPrefixes = map[CellType]string{
	TypeDeleteVersion: "Delete/", TypeDeleteColumn: "DeleteColumn/",
	TypeDeleteFamily: "DeleteFamily/", TypeDeleteFamilyVersion: "DeleteFamilyVersion/",
}

// LabelMarkers returns the rows of a raw read with the type of each delete marker prepended to its family,
// as in DeleteColumn/d:name. Code that compares columns and values then cannot take a marker for a put.
// Each row is sorted by its new columns, and the markers retain their cell types.
func LabelMarkers(rows Block) Block {
	labeled := make(Block, 0, len(rows))
	var cells []Cell
	for row := range rows.IterateRows() {
		cells = cells[:0]
		for cell := range row.IterateCells() {
			if cell.GetType() != TypePut {
				family := append([]byte(markerPrefixes[cell.GetType()]), cell.GetFamily()...)
				cell, _ = Block{}.AppendKeyValue(cell.GetRow(), family, cell.GetQualifier(), cell.GetTimestamp(), cell.GetType(), nil).SplitFirstCell()
			}
			cells = append(cells, cell)
		}
		slices.SortStableFunc(cells, CompareInRow)
		for _, cell := range cells {
			labeled = labeled.AppendCell(cell)
		}
	}
	return labeled
}
