package filter

// FindExtension names the first part of a tree that HBase's own parser does not support, or returns "".
func FindExtension(node Filter) string {
	switch node := node.(type) {
	case *FuzzyRow:
		return "FuzzyRowFilter"
	case *MultiRowRange:
		return "MultiRowRangeFilter"
	case *FirstKeyValueMatchingQualifiers:
		return "FirstKeyValueMatchingQualifiersFilter"
	case *ColumnPagination:
		if node.HasStart {
			return "ColumnPaginationFilter with a qualifier"
		}
	case *Timestamps:
		if node.CanHint {
			return "TimestampsFilter with canHint"
		}
	case *DependentColumn:
		if node.Comparison != nil {
			return node.Comparison.findExtension()
		}
	case interface{ findExtension() string }: // embeds a Comparison
		return node.findExtension()
	}
	for _, operand := range GetOperands(node) {
		if name := FindExtension(operand); name != "" {
			return name
		}
	}
	return ""
}

func (c Comparison) findExtension() string {
	switch {
	case c.Comparator >= Long:
		return "the comparator " + c.Comparator.String()
	case c.Operator == NoOp:
		return "the operator " + c.Operator.String()
	}
	return ""
}
