name: encodings
steps:
  - assert: hex(ordered("int8", -128)) == "2900" && hex(ordered("int8", -128, "desc")) == "d6ff" && fromOrdered(unhex("d6ff")) == -128
  - assert: hex(ordered("int8", -1)) == "297f" && hex(ordered("int8", -1, "desc")) == "d680" && fromOrdered(unhex("d680")) == -1
  - assert: hex(ordered("int8", 0)) == "2980" && hex(ordered("int8", 0, "desc")) == "d67f" && fromOrdered(unhex("d67f")) == 0
  - assert: hex(ordered("int8", 127)) == "29ff" && hex(ordered("int8", 127, "desc")) == "d600" && fromOrdered(unhex("d600")) == 127
  - assert: hex(ordered("int16", -32768)) == "2a0000" && hex(ordered("int16", -32768, "desc")) == "d5ffff" && fromOrdered(unhex("d5ffff")) == -32768
  - assert: hex(ordered("int16", -2)) == "2a7ffe" && hex(ordered("int16", -2, "desc")) == "d58001" && fromOrdered(unhex("d58001")) == -2
  - assert: hex(ordered("int16", 300)) == "2a812c" && hex(ordered("int16", 300, "desc")) == "d57ed3" && fromOrdered(unhex("d57ed3")) == 300
  - assert: hex(ordered("int16", 32767)) == "2affff" && hex(ordered("int16", 32767, "desc")) == "d50000" && fromOrdered(unhex("d50000")) == 32767
  - assert: hex(ordered("int64", -9223372036854775808)) == "2c0000000000000000" && hex(ordered("int64", -9223372036854775808, "desc")) == "d3ffffffffffffffff" && fromOrdered(unhex("d3ffffffffffffffff")) == -9223372036854775808
  - assert: hex(ordered("int64", 9223372036854775807)) == "2cffffffffffffffff" && hex(ordered("int64", 9223372036854775807, "desc")) == "d30000000000000000" && fromOrdered(unhex("d30000000000000000")) == 9223372036854775807
  - assert: hex(ordered("float32", "1.5")) == "30bfc00000" && hex(ordered("float32", "1.5", "desc")) == "cf403fffff" && fromOrdered(unhex("cf403fffff")) == float("1.5")
  - assert: hex(ordered("float64", "1.5")) == "31bff8000000000000" && hex(ordered("float64", "1.5", "desc")) == "ce4007ffffffffffff"
  - assert: hex(ordered("float32", "-0.25")) == "30417fffff" && hex(ordered("float32", "-0.25", "desc")) == "cfbe800000" && fromOrdered(unhex("cfbe800000")) == float("-0.25")
  - assert: hex(ordered("float64", "-0.25")) == "31402fffffffffffff" && hex(ordered("float64", "-0.25", "desc")) == "cebfd0000000000000"
  - assert: hex(ordered("float32", "0.0")) == "3080000000" && hex(ordered("float32", "0.0", "desc")) == "cf7fffffff" && fromOrdered(unhex("cf7fffffff")) == float("0.0")
  - assert: hex(ordered("float64", "0.0")) == "318000000000000000" && hex(ordered("float64", "0.0", "desc")) == "ce7fffffffffffffff"
  - assert: hex(ordered("float32", "-0.0")) == "307fffffff" && hex(ordered("float32", "-0.0", "desc")) == "cf80000000" && fromOrdered(unhex("cf80000000")) == float("-0.0")
  - assert: hex(ordered("float64", "-0.0")) == "317fffffffffffffff" && hex(ordered("float64", "-0.0", "desc")) == "ce8000000000000000"
  - assert: hex(ordered("float32", "NaN")) == "30ffc00000" && hex(ordered("float32", "NaN", "desc")) == "cf003fffff"
  - assert: hex(ordered("float64", "NaN")) == "31fff8000000000000" && hex(ordered("float64", "NaN", "desc")) == "ce0007ffffffffffff"
  - assert: hex(ordered("float32", "Infinity")) == "30ff800000" && hex(ordered("float32", "Infinity", "desc")) == "cf007fffff" && fromOrdered(unhex("cf007fffff")) == float("Infinity")
  - assert: hex(ordered("float64", "Infinity")) == "31fff0000000000000" && hex(ordered("float64", "Infinity", "desc")) == "ce000fffffffffffff"
  - assert: hex(ordered("float32", "-Infinity")) == "30007fffff" && hex(ordered("float32", "-Infinity", "desc")) == "cfff800000" && fromOrdered(unhex("cfff800000")) == float("-Infinity")
  - assert: hex(ordered("float64", "-Infinity")) == "31000fffffffffffff" && hex(ordered("float64", "-Infinity", "desc")) == "cefff0000000000000"
  - assert: hex(ordered("numeric", "NaN")) == "26" && hex(ordered("numeric", "NaN", "desc")) == "d9" && fromOrdered(unhex("d9")) == "NaN"
  - assert: hex(ordered("numeric", "Infinity")) == "23" && hex(ordered("numeric", "Infinity", "desc")) == "dc" && fromOrdered(unhex("dc")) == "Infinity"
  - assert: hex(ordered("numeric", "-Infinity")) == "07" && hex(ordered("numeric", "-Infinity", "desc")) == "f8" && fromOrdered(unhex("f8")) == "-Infinity"
  - assert: hex(ordered("numeric", "0")) == "15" && hex(ordered("numeric", "0", "desc")) == "ea" && fromOrdered(unhex("ea")) == "0"
  - assert: hex(ordered("numeric", "-0.00")) == "15" && hex(ordered("numeric", "-0.00", "desc")) == "ea" && fromOrdered(unhex("ea")) == "0"
  - assert: hex(ordered("numeric", "1")) == "1802" && hex(ordered("numeric", "1", "desc")) == "e7fd" && fromOrdered(unhex("e7fd")) == "1"
  - assert: hex(ordered("numeric", "-1")) == "12fd" && hex(ordered("numeric", "-1", "desc")) == "ed02" && fromOrdered(unhex("ed02")) == "-1"
  - assert: hex(ordered("numeric", "10")) == "1814" && hex(ordered("numeric", "10", "desc")) == "e7eb" && fromOrdered(unhex("e7eb")) == "10"
  - assert: hex(ordered("numeric", "100")) == "1902" && hex(ordered("numeric", "100", "desc")) == "e6fd" && fromOrdered(unhex("e6fd")) == "100"
  - assert: hex(ordered("numeric", "99.01")) == "18c702" && hex(ordered("numeric", "99.01", "desc")) == "e738fd" && fromOrdered(unhex("e738fd")) == "99.01"
  - assert: hex(ordered("numeric", "0.1")) == "16ff14" && hex(ordered("numeric", "0.1", "desc")) == "e900eb" && fromOrdered(unhex("e900eb")) == "0.1"
  - assert: hex(ordered("numeric", "-0.1")) == "1400eb" && hex(ordered("numeric", "-0.1", "desc")) == "ebff14" && fromOrdered(unhex("ebff14")) == "-0.1"
  - assert: hex(ordered("numeric", "0.01")) == "16ff02" && hex(ordered("numeric", "0.01", "desc")) == "e900fd" && fromOrdered(unhex("e900fd")) == "0.01"
  - assert: hex(ordered("numeric", "0.001")) == "16fe14" && hex(ordered("numeric", "0.001", "desc")) == "e901eb" && fromOrdered(unhex("e901eb")) == "0.001"
  - assert: hex(ordered("numeric", "1.50")) == "180364" && hex(ordered("numeric", "1.50", "desc")) == "e7fc9b" && fromOrdered(unhex("e7fc9b")) == "1.5"
  - assert: hex(ordered("numeric", "99999999999999999999")) == "21c7c7c7c7c7c7c7c7c7c6" && hex(ordered("numeric", "99999999999999999999", "desc")) == "de38383838383838383839" && fromOrdered(unhex("de38383838383838383839")) == "99999999999999999999"
  - assert: hex(ordered("numeric", "100000000000000000000")) == "220b02" && hex(ordered("numeric", "100000000000000000000", "desc")) == "ddf4fd" && fromOrdered(unhex("ddf4fd")) == "100000000000000000000"
  - assert: hex(ordered("numeric", "-1e20")) == "08f4fd" && hex(ordered("numeric", "-1e20", "desc")) == "f70b02" && fromOrdered(unhex("f70b02")) == "-100000000000000000000"
  - assert: hex(ordered("numeric", "1e478")) == "22f002" && hex(ordered("numeric", "1e478", "desc")) == "dd0ffd" && fromOrdered(unhex("dd0ffd")) == "1E+478"
  - assert: hex(ordered("numeric", "1e480")) == "22f10102" && hex(ordered("numeric", "1e480", "desc")) == "dd0efefd" && fromOrdered(unhex("dd0efefd")) == "1E+480"
  - assert: hex(ordered("numeric", "-1e4572")) == "080700fd" && hex(ordered("numeric", "-1e4572", "desc")) == "f7f8ff02" && fromOrdered(unhex("f7f8ff02")) == "-1E+4572"
  - assert: hex(ordered("numeric", "1e4574")) == "22f9000002" && hex(ordered("numeric", "1e4574", "desc")) == "dd06fffffd" && fromOrdered(unhex("dd06fffffd")) == "1E+4574"
  - assert: hex(ordered("numeric", "1e135644")) == "22f9ffff02" && hex(ordered("numeric", "1e135644", "desc")) == "dd060000fd" && fromOrdered(unhex("dd060000fd")) == "1E+135644"
  - assert: hex(ordered("numeric", "1e135646")) == "22fa0108f002" && hex(ordered("numeric", "1e135646", "desc")) == "dd05fef70ffd" && fromOrdered(unhex("dd05fef70ffd")) == "1E+135646"
  - assert: hex(ordered("numeric", "-1e40000000")) == "0804feced2fefd" && hex(ordered("numeric", "-1e40000000", "desc")) == "f7fb01312d0102" && fromOrdered(unhex("f7fb01312d0102")) == "-1E+40000000"
  - assert: hex(ordered("numeric", "1e-482")) == "160f02" && hex(ordered("numeric", "1e-482", "desc")) == "e9f0fd" && fromOrdered(unhex("e9f0fd")) == "1E-482"
  - assert: hex(ordered("numeric", "-1e-484")) == "14f101fd" && hex(ordered("numeric", "-1e-484", "desc")) == "eb0efe02" && fromOrdered(unhex("eb0efe02")) == "-1E-484"
  - assert: hex(ordered("numeric", "1e-4580")) == "1606fffe02" && hex(ordered("numeric", "1e-4580", "desc")) == "e9f90001fd" && fromOrdered(unhex("e9f90001fd")) == "1E-4580"
  - assert: hex(ordered("numeric", "-1.5e-140000")) == "14fa01116ffc9b" && hex(ordered("numeric", "-1.5e-140000", "desc")) == "eb05feee900364" && fromOrdered(unhex("eb05feee900364")) == "-1.5E-140000"
  - assert: hex(ordered("numeric", "1.2345678901234567890123456789015")) == "18032f5b87b3032f5b87b3032f5b87b304" && hex(ordered("numeric", "1.2345678901234567890123456789015", "desc")) == "e7fcd0a4784cfcd0a4784cfcd0a4784cfb" && fromOrdered(unhex("e7fcd0a4784cfcd0a4784cfcd0a4784cfb")) == "1.234567890123456789012345678902"
  - assert: hex(ordered("numeric", "-0.01234567890123456789012345678901449")) == "1400fcd0a4784cfcd0a4784cfcd0a4784cfd" && hex(ordered("numeric", "-0.01234567890123456789012345678901449", "desc")) == "ebff032f5b87b3032f5b87b3032f5b87b302" && fromOrdered(unhex("ebff032f5b87b3032f5b87b3032f5b87b302")) == "-0.01234567890123456789012345678901"
  - assert: hex(ordered("numeric", "99999999999999999999999999999999.5")) == "221102" && hex(ordered("numeric", "99999999999999999999999999999999.5", "desc")) == "ddeefd" && fromOrdered(unhex("ddeefd")) == "1E+32"
  - assert: hex(ordered("numeric", "12345678901234567890123456789095")) == "22101945719db51945719db51945719db6" && hex(ordered("numeric", "12345678901234567890123456789095", "desc")) == "ddefe6ba8e624ae6ba8e624ae6ba8e6249" && fromOrdered(unhex("ddefe6ba8e624ae6ba8e624ae6ba8e6249")) == "12345678901234567890123456789100"
  - assert: hex(ordered("string", "")) == "3400" && hex(ordered("string", "", "desc")) == "cbff" && fromOrdered(unhex("cbff")) == ""
  - assert: hex(ordered("string", nil)) == "05" && hex(ordered("string", nil, "desc")) == "fa" && fromOrdered(unhex("fa")) == nil
  - assert: hex(ordered("blob", unhex(""))) == "3700" && hex(ordered("blob", unhex(""), "desc")) == "c8ff" && fromOrdered(unhex("c8ff")) == unhex("")
  - assert: hex(ordered("blob", unhex("00"))) == "378000" && hex(ordered("blob", unhex("00"), "desc")) == "c87fff" && fromOrdered(unhex("c87fff")) == unhex("00")
  - assert: hex(ordered("blob", unhex("ff"))) == "37ff40" && hex(ordered("blob", unhex("ff"), "desc")) == "c800bf" && fromOrdered(unhex("c800bf")) == unhex("ff")
  - assert: hex(ordered("blob", unhex("ffffffffffff"))) == "37ffffffffffff7e" && hex(ordered("blob", unhex("ffffffffffff"), "desc")) == "c800000000000081" && fromOrdered(unhex("c800000000000081")) == unhex("ffffffffffff")
  - assert: hex(ordered("blob", unhex("00000000000001"))) == "378080808080808001" && hex(ordered("blob", unhex("00000000000001"), "desc")) == "c87f7f7f7f7f7f7ffe" && fromOrdered(unhex("c87f7f7f7f7f7f7ffe")) == unhex("00000000000001")
  - assert: hex(ordered("blob", unhex("ffffffffffffffff"))) == "37ffffffffffffffffff40" && hex(ordered("blob", unhex("ffffffffffffffff"), "desc")) == "c8000000000000000000bf" && fromOrdered(unhex("c8000000000000000000bf")) == unhex("ffffffffffffffff")
  - assert: hex(ordered("blob", unhex("0123456789abcdef0123456789ab"))) == "3780c8e8d6bca6d7cdf7c0a4b4ab9e932b" && hex(ordered("blob", unhex("0123456789abcdef0123456789ab"), "desc")) == "c87f37172943592832083f5b4b54616cd4" && fromOrdered(unhex("c87f37172943592832083f5b4b54616cd4")) == unhex("0123456789abcdef0123456789ab")
  - assert: hex(ordered("blobCopy", unhex(""))) == "38" && hex(ordered("blobCopy", unhex(""), "desc")) == "c7ff" && fromOrdered(unhex("c7ff")) == unhex("")
  - assert: hex(ordered("blobCopy", unhex("01ff80"))) == "3801ff80" && hex(ordered("blobCopy", unhex("01ff80"), "desc")) == "c7fe007fff" && fromOrdered(unhex("c7fe007fff")) == unhex("01ff80")
  - assert: hex(ordered("blobCopy", nil)) == "05" && hex(ordered("blobCopy", nil, "desc")) == "faff" && fromOrdered(unhex("faff")) == nil
  - assert: hex(vlong(-113)) == "8770"
  - assert: hex(vlong(-112)) == "90"
  - assert: hex(vlong(127)) == "7f"
  - assert: hex(vlong(128)) == "8f80"
  - assert: hex(vlong(256)) == "8e0100"
  - assert: hex(vlong(-257)) == "860100"
  - assert: hex(vlong(-9223372036854775808)) == "807fffffffffffffff"
  - assert: hex(vlong(9223372036854775807)) == "887fffffffffffffff"
  - assert: murmur3("hello", -1) == 595297739
  - assert: murmur3("hello", -2147483648) == 1101222671
  - assert: hex(murmur128("The quick brown fox jumps", 0)) == "d20b74a74c448fe436ec6424381bc86a"
  - assert: hex(murmur128("The quick brown fox jumps", 42)) == "98ba6c5257eea72a0e9d98028d8f3a8c"
  - assert: format("%05d|%5d|%-5d|%+d|% d", -3, 3, 3, 3, 3) == "-0003|    3|3    |+3| 3"
  - assert: format("%,d %,012d %d", 1234567, -1234567, -9223372036854775808) == "1,234,567 -001,234,567 -9223372036854775808"
  - assert: format("%x %04X %o %x", 255, 255, 8, -1) == "ff 00FF 10 ffffffffffffffff"
  - assert: format("%019d", 9223370320000000000) == "9223370320000000000"
  - assert: format("%.2f %.2f %.0f %.0f %.1f", 1.005, 0.125, 2.5, 0.5, 9.95) == "1.01 0.13 3 1 10.0"
  - assert: format("%f %.3f %.2f %,.2f", 1.0E21, 1.0E-9, -0.001, 999999.999) == "1000000000000000000000.000000 0.000 -0.00 1,000,000.00"
  - assert: format("%08.2f|%-8.1f|%+.1f", -3.14159, 2.0, 0.0) == "-0003.14|2.0     |+0.0"
  - assert: format("%s|%5s|%-5s|%.2s|100%%", "a", "é", "é", "abc") == "a|    é|é    |ab|100%"
  - assert: format("%s %s %s", 1.0E7, true, 7) == "1.0E7 true 7"
  - assert: reduce(0..19, wrap64(#acc * 31 + 97), 1) == 3259861985936246465
  - assert: 'wrap32(reduce(0..19, #acc * 31 + 97, 1)) == 1753712321'
  - assert: wrap32((2000000000 + 2000000000) % 7) == -1
  - assert: wrap32(abs(-2147483648)) == -2147483648
  - assert: wrap64(-(-MaxInt64 - 1)) == -9223372036854775808
  - assert: string(-9223372036854775808, 36) == "-1y2p0ij32e8e8" && int("-1Y2P0IJ32E8E8", 36) == -9223372036854775808
  - assert: string(1700000000000, 36) == "loyw3v28" && int("LOYW3V28", 36) == 1700000000000
  - assert: toStringBinary("a\x00\\ \xFF") == `a\x00\x5C \xFF`
  - assert: fromGzip(unhex("1f8b08000000000000ffcb48cdc9c957c84090008088f9e511000000")) == "hello hello hello"
  - assert: 'hex(avro("schemas/order.avsc", {id: -1})) == "0100000000020000c03f0002ff6162000000020100"'
  - assert: 'hex(avro("schemas/order.avsc", {id: 1, note: 5})) == "020000020a00020000c03f0002ff6162000000020100"'
  - assert: 'hex(avro("schemas/order.avsc", {id: 1, note: 5000000000})) == "0200000480c8afa02500020000c03f0002ff6162000000020100"'
  - assert: 'hex(avro("schemas/order.avsc", {id: 1, note: 2.5})) == "02000006000000000000044000020000c03f0002ff6162000000020100"'
  - assert: 'hex(avro("schemas/order.avsc", {id: 1, note: "5"})) == "02000008023500020000c03f0002ff6162000000020100"'
  - let:
      avroBytes: ${unhex("0e0202000804c3a906027a02026103026dd80400040000003f000000c0000400ff010201f691d7b2e66388b60204fb1e020100000000020000c03f0002ff6162000000020100")}
      avroOrder:
        id: 7
        status: PAID
        previous: NEW
        note: é
        counts: {z: 1, a: -2, m: 300}
        weights: [0.5, -2.0]
        token: \x00\xFF
        hash: \x01\x02
        gift: true
        at: ${date("2024-05-01T08:00:00.123")}
        day: ${date("2024-05-01")}
        total: '-12.50'
      protobufBytes: ${unhex("08071a0200ff20012a0a0a02c3a918ffffffff0f2a02100032050a0161100332050a017a10003a100100000000000000ffffffffffffffff40004d0000003f5100000000000002c05a080880edc7b1061005620b08ffffffffffffffffff016a0412002001")}
      protobufOrder:
        id: 7
        token: \x00\xFF
        status: PAID
        counts: {z: 0, a: -2}
        hashes: [1, -1]
        gift: false
        weight: 0.5
        score: -2.25
        at: {seconds: 1714550400, nanos: 5}
      protobufNested: {lines: [{sku: é, quantity: 4294967295}, {bundle: 0}], total: {cents: -1}, parent: {email: '', status: 1}}
  - assert: 'avro("schemas/order.avsc", merge(avroOrder, {parent: {id: -1}})) == avroBytes'
  - assert: 'let decoded = fromAvro("schemas/order.avsc", avroBytes); merge(decoded, avroOrder) == decoded && decoded.parent.id == -1'
  - assert: avro("schemas/order.avsc", fromAvro("schemas/order.avsc", avroBytes)) == avroBytes
  - assert: protobuf("schemas/order.proto", "shop.Order", merge(protobufOrder, protobufNested)) == protobufBytes
  - assert: 'let decoded = fromProtobuf("schemas/order.proto", "Order", protobufBytes); merge(decoded, protobufOrder) == decoded && decoded.email == nil'
  - assert: protobuf("schemas/order.proto", "Order", fromProtobuf("schemas/order.proto", "Order", protobufBytes)) == protobufBytes
