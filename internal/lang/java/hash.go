package java

import "unicode/utf16"

const hashFactor = 31

// HashString is String.hashCode of UTF-8 text. Each byte that is not UTF-8 counts as U+FFFD.
func HashString(text string) int32 {
	var hash int32
	for _, char := range text {
		if utf16.RuneLen(char) == 2 {
			high, low := utf16.EncodeRune(char)
			hash, char = hash*hashFactor+high, low
		}
		hash = hash*hashFactor + char
	}
	return hash
}

// HashBytes is Arrays.hashCode of a byte array.
func HashBytes(data string) int32 {
	hash := int32(1)
	for i := range len(data) {
		hash = hash*hashFactor + int32(int8(data[i]))
	}
	return hash
}
