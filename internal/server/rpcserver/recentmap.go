package rpcserver

// A recentMap retains the most recently added entries, in two generations. The zero value is empty.
type recentMap[K comparable, V any] struct {
	current, previous map[K]V
}

// setValue retains at least the last minCount entries, and at most twice as many.
func (m *recentMap[K, V]) setValue(key K, value V, minCount int) {
	if m.current == nil || len(m.current) >= minCount {
		m.current, m.previous = map[K]V{}, m.current
	}
	m.current[key] = value
}

func (m *recentMap[K, V]) getValue(key K) (value V, found bool) {
	if value, found = m.current[key]; !found {
		value, found = m.previous[key]
	}
	return value, found
}
