package hbasetest

import (
	"context"
	"errors"
	"io/fs"

	"github.com/colinmarc/hdfs/v2"

	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/security"
	"github.com/hbrun/hbrun/internal/security/kerberos"
)

// As in production, HBase is not the superuser of HDFS. The masters have another principal than the
// region servers, but both map to the user hbase.
const (
	hdfsService    = "hdfs"
	masterService  = "hbasemaster"
	keytabProperty = "daemon.keytab"
)

func getMasterKeytabFlag(server *localhbase.Server) string {
	return "-D" + keytabProperty + "=" + server.GetCredentialFile(masterService+".keytab")
}

func buildKerberosSettings(server *localhbase.Server) map[string]string {
	const hdfsPrincipal = hdfsService + "/localhost@" + localhbase.Realm
	hdfsKeytab := server.GetCredentialFile(hdfsService + ".keytab")
	return map[string]string{
		security.MasterPrincipal:        masterService + "/_HOST@" + localhbase.Realm,
		"hbase.master.keytab.file":      server.GetCredentialFile(masterService + ".keytab"),
		"hadoop.security.auth_to_local": "RULE:[2:$1](" + masterService + ")s/.*/hbase/ DEFAULT",
		// A master logs in as a region server if it can. Its system property overrides keytabProperty.
		"hbase.regionserver.keytab.file": "${" + keytabProperty + "}", keytabProperty: server.GetCredentialFile("server.keytab"),

		"dfs.namenode.kerberos.principal": hdfsPrincipal, "dfs.namenode.keytab.file": hdfsKeytab,
		"dfs.datanode.kerberos.principal": hdfsPrincipal, "dfs.datanode.keytab.file": hdfsKeytab,
		"dfs.web.authentication.kerberos.principal": "HTTP/localhost@" + localhbase.Realm,
		"dfs.web.authentication.kerberos.keytab":    server.GetCredentialFile("HTTP.keytab"),
		"dfs.block.access.token.enable":             "true",
		"dfs.data.transfer.protection":              "privacy",
		"hadoop.rpc.protection":                     "privacy",
		"ignore.secure.ports.for.testing":           "true", // otherwise a DataNode requires HTTPS
	}
}

// createHDFSDirectories does what the administrator of a new cluster does.
func createHDFSDirectories(ctx context.Context, server *localhbase.Server, nameNode string) error {
	const principal = hdfsService + "/localhost"
	superuser, err := kerberos.Login(ctx, kerberos.Options{
		Keytab: server.GetCredentialFile(hdfsService + ".keytab"), Principal: principal, ConfigFile: server.GetCredentialFile("krb5.conf"),
	})
	if err != nil {
		return err
	}
	defer superuser.Close()
	tickets, err := superuser.NewLibraryClient(ctx)
	if err != nil {
		return err
	}
	defer tickets.Destroy()
	client, err := hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{nameNode}, KerberosClient: tickets, KerberosServicePrincipleName: principal})
	if err != nil {
		return err
	}
	for path, owner := range map[string]string{"/hbase": "hbase", "/user/hbrun": "hbrun"} {
		err = errors.Join(err, client.MkdirAll(path, fs.FileMode(0o755)), client.Chown(path, owner, owner))
	}
	return errors.Join(err, client.Close())
}
