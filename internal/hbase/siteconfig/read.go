package siteconfig

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxIncludes limits the number of included files, which also terminates a cycle.
const maxIncludes = 100

// ReadFile parses a configuration file and the files that it includes.
func ReadFile(path string) (Properties, error) {
	loader := newLoader()
	return loader.properties, loader.loadResource(path)
}

// ResolveSiteFile returns the path of the hbase-site.xml in path if that is a directory, and otherwise path.
func ResolveSiteFile(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, FileName)
	}
	return path
}

// ReadClientFiles returns the configuration that HBase's Java client would have: Hadoop's
// core-site.xml and hdfs-site.xml, overridden by siteFile, which may be empty. As on a class path, each
// Hadoop file is taken from the first directory that has it.
func ReadClientFiles(siteFile string) (Properties, error) {
	loader, directories := newLoader(), listHadoopDirectories()
	if siteFile != "" {
		directories = slices.Insert(directories, 0, filepath.Dir(siteFile))
	}
	for _, name := range []string{"core-site.xml", "hdfs-site.xml"} {
		for _, directory := range directories {
			path := filepath.Join(directory, name)
			if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err := loader.loadResource(path); err != nil {
				return nil, err
			}
			break
		}
	}
	// Java loads hbase-default.xml next, which resets these.
	for _, name := range []string{ZooKeeperQuorum, ZooKeeperClientPort, ZNodeParent, RootDir} {
		if !loader.finalNames[name] {
			delete(loader.properties, name)
		}
	}
	if siteFile == "" {
		return loader.properties, nil
	}
	return loader.properties, loader.loadResource(siteFile)
}

func listHadoopDirectories() []string {
	if directory := os.Getenv("HADOOP_CONF_DIR"); directory != "" {
		return []string{directory}
	}
	if home := os.Getenv("HADOOP_HOME"); home != "" {
		return []string{filepath.Join(home, "etc", "hadoop"), filepath.Join(home, "conf")}
	}
	return []string{"/etc/hadoop/conf"}
}

// A loader merges files as Hadoop's Configuration does: the last value wins, unless an earlier one is final.
type loader struct {
	properties   Properties
	finalNames   map[string]bool
	includeCount int
	// directory is that of the outermost file, against which Hadoop resolves includes at every depth.
	directory string
}

func newLoader() *loader { return &loader{properties: Properties{}, finalNames: map[string]bool{}} }

// An element is a configuration, a property, an include or a fallback. Hadoop ignores XML namespaces.
type element struct {
	XMLName        xml.Name
	Name           string    `xml:"name"`
	Value          string    `xml:"value"`
	Final          string    `xml:"final"`
	NameAttribute  string    `xml:"name,attr"`
	ValueAttribute string    `xml:"value,attr"`
	FinalAttribute string    `xml:"final,attr"`
	Reference      string    `xml:"href,attr"`
	Children       []element `xml:",any"`
}

func parseFile(path string) (root element, err error) {
	file, err := os.Open(path)
	if err != nil {
		return root, err
	}
	defer func() { _ = file.Close() }() // it is only read
	decoder := xml.NewDecoder(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToUpper(label), "UTF-16") {
			return input, nil // BOMOverride has decoded it
		}
		return charset.NewReaderLabel(label, input)
	}
	if err := decoder.Decode(&root); err != nil {
		return root, fmt.Errorf("%s is not an HBase configuration: %w", path, err)
	}
	return root, nil
}

func (l *loader) loadResource(path string) error {
	root, err := parseFile(path)
	if err != nil {
		return err
	}
	if root.XMLName.Local != "configuration" {
		return fmt.Errorf("%s is not an HBase configuration: its root element is <%s>, expected <configuration>", path, root.XMLName.Local)
	}
	l.directory = filepath.Dir(path)
	return l.loadElement(path, &root)
}

func (l *loader) loadElement(path string, e *element) error {
	switch e.XMLName.Local {
	case "property":
		name := strings.TrimSpace(cmp.Or(e.Name, e.NameAttribute))
		if value := cmp.Or(e.Value, e.ValueAttribute); value != "" && !l.finalNames[name] {
			l.properties[name] = strings.TrimSpace(value)
		}
		l.finalNames[name] = l.finalNames[name] || cmp.Or(e.Final, e.FinalAttribute) == "true"
	case "include":
		return l.loadInclude(path, e)
	}
	for i := range e.Children {
		if err := l.loadElement(path, &e.Children[i]); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) loadInclude(path string, include *element) error {
	l.includeCount++
	if l.includeCount > maxIncludes {
		return fmt.Errorf("%s: there are more than %d includes; a file may be including itself", path, maxIncludes)
	}
	includedPath := include.Reference
	if reference, err := url.Parse(includedPath); err == nil && reference.Scheme == "file" {
		includedPath = cmp.Or(reference.Path, reference.Opaque)
	} else if strings.Contains(includedPath, "://") {
		return fmt.Errorf("%s includes a URL, but hbrun reads only local files; download that file and include the copy", path)
	}
	if !filepath.IsAbs(includedPath) {
		includedPath = filepath.Join(l.directory, includedPath)
	}
	root, err := parseFile(includedPath)
	fallbackIndex := slices.IndexFunc(include.Children, func(child element) bool { return child.XMLName.Local == "fallback" })
	if _, isUnreadable := errors.AsType[*fs.PathError](err); isUnreadable && fallbackIndex >= 0 {
		return l.loadElement(path, &include.Children[fallbackIndex])
	} else if err != nil {
		return fmt.Errorf("%s includes %s: %w", path, include.Reference, err)
	}
	return l.loadElement(includedPath, &root)
}
