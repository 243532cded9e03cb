package bulkload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/user"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
	krb5 "github.com/jcmturner/gokrb5/v8/client"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
)

// hdfsTimeout limits how long a NameNode or a DataNode may be unresponsive.
const hdfsTimeout = 15 * time.Second

const defaultNameNodePort = "8020"

type hdfsFileSystem struct {
	*hdfs.Client
	tickets *krb5.Client // nil with simple authentication
}

// connectHDFS connects to the NameNodes of authority. DataNode connections close when ctx ends;
// the NameNode connection stays open for the cleanup.
func connectHDFS(ctx context.Context, authority string, storage Storage) (_ fileSystem, err error) {
	conf, err := loadHadoopConf(storage.Site)
	if err != nil {
		return nil, fmt.Errorf("cannot read the Hadoop configuration: %w", err)
	}
	options := hdfs.ClientOptionsFromConf(conf)
	switch {
	case options.KerberosClient == nil:
		options.User, err = getHadoopUser()
	case storage.Kerberos == nil:
		err = newUnsupportedError("HDFS with Kerberos on a target without it", "the target's hbase-site.xml does not select Kerberos")
	default:
		options.KerberosClient, err = storage.Kerberos.NewLibraryClient(ctx)
	}
	if err != nil {
		return nil, err
	}
	options.Addresses = resolveNameNodes(authority, conf)
	options.NamenodeReadTimeout, options.NamenodeWriteTimeout = hdfsTimeout, hdfsTimeout
	dialer := &net.Dialer{Timeout: hdfsTimeout}
	options.NamenodeDialFunc = dialer.DialContext
	options.DatanodeDialFunc = func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &dataNodeConn{Conn: conn, stopAutoClose: context.AfterFunc(ctx, func() { _ = conn.Close() })}, nil
	}
	client, err := hdfs.NewClient(options)
	fileSystem := hdfsFileSystem{client, options.KerberosClient}
	if err != nil {
		fileSystem.destroyTickets()
		return nil, fmt.Errorf("cannot connect to HDFS at %s to stage HFiles (for a name service, set HADOOP_CONF_DIR): %w",
			strings.Join(options.Addresses, ", "), err)
	}
	return fileSystem, nil
}

func (h hdfsFileSystem) Close() error {
	defer h.destroyTickets()
	return h.Client.Close()
}

func (h hdfsFileSystem) destroyTickets() {
	if h.tickets != nil {
		h.tickets.Destroy()
	}
}

func loadHadoopConf(properties siteconfig.Properties) (_ hadoopconf.HadoopConf, err error) {
	if properties == nil {
		properties, err = siteconfig.ReadClientFiles("")
	}
	conf := hadoopconf.HadoopConf{}
	for name := range properties {
		conf[name] = properties.GetValue(name, "")
	}
	return conf, err
}

func getHadoopUser() (string, error) {
	if name := os.Getenv("HADOOP_USER_NAME"); name != "" {
		return name, nil
	}
	current, err := user.Current()
	if err != nil {
		return "", fmt.Errorf("cannot determine the HDFS user name; set HADOOP_USER_NAME: %w", err)
	}
	return current.Username, nil
}

func resolveNameNodes(authority string, conf hadoopconf.HadoopConf) []string {
	if authority == "" {
		return conf.Namenodes()
	}
	if addresses := conf.NamenodesForNameservice(authority); addresses != nil {
		return addresses
	}
	if _, _, err := net.SplitHostPort(authority); err != nil {
		authority += ":" + defaultNameNodePort
	}
	return []string{authority}
}

func (h hdfsFileSystem) listTemporaryDirectories() []string {
	return []string{"/user/" + h.User(), "/tmp"}
}

func (h hdfsFileSystem) createFile(path string) (io.WriteCloser, error) {
	file, err := h.Create(path)
	return hdfsWriter{file}, err
}

func (h hdfsFileSystem) openFile(path string) (io.ReadSeekCloser, error) {
	file, err := h.Open(path)
	return hdfsReader{file}, err
}

type dataNodeConn struct {
	net.Conn
	stopAutoClose func() bool
}

func (c *dataNodeConn) Close() error {
	c.stopAutoClose()
	return c.Conn.Close()
}

type hdfsReader struct {
	*hdfs.FileReader
}

func (r hdfsReader) Read(data []byte) (int, error) {
	if err := r.SetDeadline(time.Now().Add(hdfsTimeout)); err != nil {
		return 0, err
	}
	return r.FileReader.Read(data)
}

type hdfsWriter struct {
	*hdfs.FileWriter
}

func (w hdfsWriter) Write(data []byte) (int, error) {
	if err := w.SetDeadline(time.Now().Add(hdfsTimeout)); err != nil {
		return 0, err
	}
	// The next write of a sparse family may come much later, which must not cause a timeout.
	defer func() { _ = w.SetDeadline(time.Time{}) }()
	return w.FileWriter.Write(data)
}

// Close waits until the DataNodes have reported all blocks to the NameNode. Until then the file's
// length is not final, and a server cannot locate the HFile trailer.
func (w hdfsWriter) Close() error {
	deadline := time.Now().Add(hdfsTimeout)
	_ = w.SetDeadline(deadline) // fails only on a broken connection, which Close reports
	for delay := time.Millisecond; ; delay = min(2*delay, time.Second) {
		if err := w.FileWriter.Close(); !errors.Is(err, hdfs.ErrReplicating) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(delay)
	}
}
