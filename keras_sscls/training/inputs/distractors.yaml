# What stands around the request in a message, by language. All of it is invented.
# " | " parts the entries. {name} is one of `names`, and each # is a digit.
names: >-
  Anna | Ben | Carlos Mendez | Dana White | Elif | Farid Haddad | Grace O'Connor | Hiro Tanaka | Ingrid | Jamal Carter |
  Kate | Luca Bianchi | Mei Lin | Nikolai | Olga Petrova | Priya Nair | Rob | Sofia Alvarez | Tom Becker | Uma | Viktor K. |
  Wendy Brown | Yusuf | Zoe Martin | Mrs. Dalton | Mr Okafor | Dr. Lindqvist | J. R. Hughes | Pat and Lou | Chris M | Maya |
  Alex Kim | Steve | Linda Novak | Ahmed | Emily R. | Bob Wilson | Jo | Daniel Cohen | Susan
jobs: >-
  Office Manager | Senior Accountant | Head of Purchasing | Software Engineer | Registered Nurse | Owner | Sales Director, EMEA |
  PhD Candidate | Executive Assistant | Travel Coordinator | VP, Finance | Project Lead | Teacher, Year 4 | Chef de Partie |
  Customer Success | Attorney at Law | Estate Agent | Fleet Supervisor | CEO and Founder | HR Business Partner | Insurance Broker |
  Northwind Traders Ltd | Bluebell Bakery | Harbor & Pine LLP | Redwood Logistics Inc. | Lakeside Dental Clinic | Summit Credit Union |
  Department of Physics, State University | Orion Media Group | Greenfield Motors | Alpine Tours GmbH | City Library | Apex Consulting
contacts: >-
  Tel: +1 (###) ###-#### | Phone ###-###-#### | Mobile: +44 7### ###### | T +49 ## ####### F +49 ## ####### | Cell: ###.###.#### ext. ## |
  m: 0### ### ### | Fax ### #### | ### Maple Avenue, Springfield, IL ##### | ## High Street, Leeds LS# #AB | Suite ###, ## Market St |
  PO Box ####, Toronto | Hauptstraße ##, ##### Köln | www.example.com | https://www.example.org/team | info@example.net |
  e: first.last@example.com | Room #.##, Building C | she/her | he/him | @handle_## | Office hours: Mon-Fri 9am-5pm

languages:
  en:
    greetings: >-
      Hi | Hi, | Hi there, | Hi all, | Hi team, | Hi {name}, | Hello | Hello, | Hello! | Hello there! | Hello support, | Hello {name}, |
      Hello everyone, | Hello again, | Hey | Hey, | Hey guys! | Hey folks, | Hey {name}! | Hiya, | Howdy, | Yo | Greetings, | Good morning, |
      Good morning team! | Good afternoon, | Good evening. | Good day, | Morning all, | Dear {name}, | Dear Sir or Madam, | Dear Sirs, |
      Dear customer service, | Dear support team, | Dear help desk: | Dear colleagues, | Dear all, | To whom it may concern: | {name}, |
      Attn: {name} | Team, | Hi, how are you? | Hello, my name is {name}. | Hi, this is {name}. | Hey, it's {name} again. | Excuse me,
    small_talk: >-
      I hope you are well. | I hope this email finds you well. | Hope you're having a good week so far. | How are you doing today? |
      How have you been? | I trust that all is well with you and your family. | Hope you had a relaxing weekend! | Happy Friday! |
      Happy new year to you and the whole team. | I hope you enjoyed the holidays. | It's been a while since we last spoke. |
      Long time no see! | How is everything on your side? | I hope things aren't too hectic over there. | Sorry to bother you. |
      Apologies for the long message. | Sorry for the late reply, it has been a crazy week. | I know you must be very busy. |
      I don't want to take up too much of your time. | Please bear with me, I tend to ramble. | Forgive my English, it is not my first language. |
      I'm not sure if this is the right place to write. | I was given this address by a colleague. | I have never written to you before. |
      I've been meaning to get in touch for ages. | First of all, thank you for all that you do. | Thanks again for your help last time. |
      Before I get to the point, a little background. | Let me start by introducing myself. | My name is {name} and I live just outside the city. |
      I have been a customer for more than ten years. | We've been with you since the very beginning. | A friend recommended you to me last spring. |
      My whole family uses your services. | I always tell my neighbours about your company. | Your colleague was very kind on the phone. |
      I saw your advert in the local paper. | I enjoy reading your newsletter every month. | Congratulations on the new office, by the way. |
      I am not very good with computers, so my grandson is helping me write this. | I'm typing this on the train, so excuse any typos. |
      I'm writing from the kitchen table with a cup of tea. | I finally found a quiet moment to sit down. | It is late here and everyone else is asleep. |
      The weather has been lovely here lately. | It has been raining for days and the garden is a swamp. | We had our first snow of the year yesterday. |
      It's been terribly hot all summer. | I can't believe how quickly it gets dark now. | The leaves are just starting to turn. |
      Spring has finally arrived in our part of the world. | There was quite a storm last night, but the roof held. | The forecast promises sunshine, for once. |
      We just got back from two weeks at the seaside. | Our trip to Portugal was wonderful, though the flight was long. | I still haven't unpacked my suitcase. |
      We are thinking of going camping in the mountains next year. | The hotel had a beautiful view of the lake. | I spent my vacation mostly sleeping. |
      My sister is visiting from Australia this month. | The kids went back to school on Monday. | My daughter just started college, and the house feels empty. |
      Our son scored his first goal on Saturday. | We celebrated my mother's eightieth birthday last week. | My husband retired in June and has taken up fishing. |
      My wife says I worry too much. | The baby is finally sleeping through the night. | We had the grandchildren over, which was fun but exhausting. |
      My cousin got married last weekend and we danced until two. | My parents still live in the house where I grew up. | The in-laws are coming for dinner. |
      We adopted a puppy and he chews everything. | The cat is sitting on my keyboard as I type. | I took the dog for a long walk by the river this morning. |
      Our neighbours keep chickens, so we are up at dawn. | There is a family of foxes living behind the shed. | The birds have been at the feeder all day. |
      We moved house recently and there are boxes everywhere. | The builders are still working on our kitchen. | I spent Sunday painting the fence. |
      My tomatoes did surprisingly well this year. | I've been clearing out the attic and found my old school reports. | The roses are in full bloom. |
      I tried a new recipe for lasagna and it turned out fine. | I have been baking a lot of bread. | We ate at a little Italian place around the corner. |
      I really should drink less coffee. | I just had lunch, a sandwich and an apple as usual. | My aunt brought over her famous apple pie. |
      I'm trying to eat more vegetables and go to the gym. | I've started running again after many years. | I had a bit of a cold, but I'm on the mend. |
      My knee is much better since the operation. | I joined a yoga class on Tuesday evenings. | I slept badly, so forgive me if I repeat myself. |
      Work has been very busy with the end of the quarter. | I started a new job in September. | I've been in meetings since eight o'clock. |
      My boss is away, so the office is quiet. | I used to be a teacher before I retired. | I run a small shop with my brother. | I work nights at the hospital. |
      Traffic was awful on the way in today. | The bus was late, as it always is. | I cycle to work when the roads are dry. | Our old car is somehow still running. |
      Everything seems to cost more than it did last year. | We are saving up for a bigger place. | I walked past the bank and the post office on my way home. |
      Did you watch the game last night? | Our team lost again, but there is always next season. | I've been reading a good book about Antarctica. |
      We saw a film on Friday and I fell asleep halfway. | I'm learning to play the piano, slowly. | I sing in a choir, and we have a concert coming up. |
      I have taken up photography as a hobby. | I've been listening to a lot of jazz. | My friends and I play cards every other Thursday. |
      I'm learning Spanish from an app. | We've been watching a detective series, one episode a night. | I volunteer at the animal shelter on weekends. |
      Time really flies, doesn't it? | Can you believe it is already November? | Where has the year gone? | Christmas will be here before we know it. |
      Life is never boring, is it? | You know how it is. | Such is life, I suppose. | It's funny how these things go. | But that is another story. |
      As my grandmother used to say, patience is a virtue. | When I was young we did everything by letter. | The town has changed so much over the years. |
      They are building a new bridge near us. | There was a street festival with music and food stalls. | The farmers' market has reopened. |
      I ran into an old friend at the supermarket and we chatted for an hour. | We talked about old times and laughed a lot. | Nothing much is new here. |
      All in all, I can't complain. | Things are slowly getting back to normal. | It has been one thing after another. | I won't bore you with the details. |
      I appreciate you taking the time to read this. | I imagine you get hundreds of messages like mine. | You people do a difficult job. |
      I hope you get a chance to rest soon. | Please give my regards to everyone there. | I hope the sun is shining where you are. |
      It was nice to meet you at the conference. | Following up on our chat earlier. | This is nothing urgent. | Just a quick one. | Quick question for you.
    lead_ins: >-
      Anyway, | Anyway, to the point: | So, | So here is the thing. | But I digress. | Now, | Right, down to business. | The reason I'm writing is this: |
      Here is my question: | One more thing: | Long story short, | In any case, | I was wondering, | With that said, | Enough about me.
    closings: >-
      Thanks in advance. | Thank you for your time. | Thanks so much for your help! | Any help would be appreciated. | I look forward to hearing from you. |
      Looking forward to your reply. | Please let me know. | Please get back to me when you can. | Let me know if you need anything else from me. |
      Hope to hear from you soon. | Have a nice day! | Have a great weekend. | Enjoy the rest of your evening. | I appreciate it. | Sorry for the trouble. |
      Feel free to call me any time. | No rush. | Talk soon. | See you later! | Bye for now. | Keep up the good work. | That's all from me. | Stay safe.
    sign_offs: >-
      Thanks | Thanks, | Thanks! | Thank you, | Thank you very much, | Many thanks, | Thanks a lot, | Thx | With thanks, | Regards, | Best, | Best regards, |
      Kind regards, | Warm regards, | Best wishes, | All the best, | Cheers, | Sincerely, | Yours sincerely, | Yours faithfully, | Yours truly, | Respectfully, |
      Take care, | Warmly, | Gratefully, | BR, | Rgds | Love, | Goodbye, | - | ~
    footers: >-
      Sent from my iPhone | Sent from my iPad | Sent from my Samsung Galaxy smartphone. | Get Outlook for Android | Sent from Mail for Windows |
      Sent from my mobile, please excuse brevity. | Sent with a secure email service. | Please consider the environment before printing this email. |
      This message is confidential and intended only for the named recipient. | If you have received it in error, please notify the sender and delete it. |
      The views expressed are those of the author and not of the company. | This email has been scanned for viruses. | Registered in England and Wales, no. #######. |
      CAUTION: This email came from outside the organization. | Follow us on social media! | Book a meeting with me | I work Monday to Thursday. |
      "The journey of a thousand miles begins with a single step." | Proud winner of the 20## Small Business Award | We are hiring!
  de:
    greetings: Hallo, | Hallo zusammen, | Hallo {name}, | Guten Tag, | Guten Morgen! | Sehr geehrte Damen und Herren, | Liebes Team, | Moin,
    small_talk: >-
      Ich hoffe, es geht Ihnen gut. | Entschuldigen Sie die Störung. | Ich bin seit vielen Jahren Kunde bei Ihnen. | Bei uns regnet es seit Tagen. |
      Wir sind gerade aus dem Urlaub zurück. | Die Kinder sind wieder in der Schule. | Auf der Arbeit ist gerade viel los. | Wie die Zeit vergeht! |
      Am Wochenende waren wir bei meiner Mutter und haben Kuchen gegessen. | Der Hund muss gleich noch raus.
    closings: Vielen Dank im Voraus. | Ich freue mich auf Ihre Antwort. | Schönen Tag noch!
    sign_offs: Mit freundlichen Grüßen | Viele Grüße | Danke und Gruß | LG | Beste Grüße,
    footers: Von meinem iPhone gesendet | Diese E-Mail enthält vertrauliche Informationen.
  fr:
    greetings: Bonjour, | Bonjour à tous, | Bonsoir, | Salut {name}, | Madame, Monsieur, | Chère équipe,
    small_talk: >-
      J'espère que vous allez bien. | Désolé de vous déranger. | Je suis client chez vous depuis des années. | Il fait très beau ici en ce moment. |
      Nous rentrons tout juste de vacances. | Les enfants ont repris l'école. | J'ai beaucoup de travail cette semaine. | Comme le temps passe vite !
    closings: Merci d'avance. | Dans l'attente de votre réponse. | Bonne journée !
    sign_offs: Cordialement, | Bien à vous, | Merci, | Salutations distinguées,
    footers: Envoyé de mon iPhone | Ce message est confidentiel.
  es:
    greetings: Hola, | Hola {name}, | Buenos días, | Buenas tardes. | Estimados señores, | Hola, ¿qué tal?
    small_talk: >-
      Espero que estén bien. | Perdonen la molestia. | Soy cliente desde hace muchos años. | Aquí lleva días lloviendo. |
      Acabamos de volver de vacaciones. | Los niños ya han empezado el colegio. | He tenido mucho trabajo esta semana. | ¡Cómo pasa el tiempo!
    closings: Gracias de antemano. | Quedo a la espera de su respuesta. | ¡Que tengan un buen día!
    sign_offs: Saludos, | Un saludo, | Atentamente, | Muchas gracias,
    footers: Enviado desde mi iPhone | Este mensaje es confidencial.
  pt:
    greetings: Olá, | Oi {name}, | Bom dia, | Boa tarde, tudo bem? | Prezados,
    small_talk: >-
      Espero que estejam bem. | Desculpe o incômodo. | Sou cliente há muitos anos. | Aqui tem feito muito calor. | Acabamos de voltar de férias. |
      As crianças voltaram às aulas. | Como o tempo voa!
    closings: Agradeço desde já. | Fico no aguardo. | Tenham um ótimo dia!
    sign_offs: Atenciosamente, | Obrigado, | Abraços, | Cumprimentos,
    footers: Enviado do meu iPhone
  it:
    greetings: Buongiorno, | Buonasera, | Ciao {name}, | Salve, | Gentili signori,
    small_talk: >-
      Spero che stiate bene. | Scusate il disturbo. | Sono vostro cliente da molti anni. | Qui piove da giorni. | Siamo appena tornati dalle vacanze. |
      I bambini sono tornati a scuola. | Come vola il tempo!
    closings: Grazie in anticipo. | Resto in attesa di un riscontro. | Buona giornata!
    sign_offs: Cordiali saluti, | Distinti saluti, | Grazie mille, | A presto,
    footers: Inviato da iPhone
  nl:
    greetings: Hallo, | Hoi {name}, | Goedemorgen, | Geachte heer, mevrouw, | Beste team,
    small_talk: >-
      Ik hoop dat alles goed gaat. | Sorry dat ik stoor. | Ik ben al jaren klant bij jullie. | Het regent hier al dagen. | We zijn net terug van vakantie.
    closings: Alvast bedankt. | Ik hoor het graag. | Fijne dag!
    sign_offs: Met vriendelijke groet, | Groetjes, | Mvg,
    footers: Verstuurd vanaf mijn iPhone
  ru:
    greetings: Здравствуйте! | Добрый день, | Привет, | Доброе утро, коллеги! | Уважаемая служба поддержки,
    small_talk: >-
      Надеюсь, у вас всё хорошо. | Извините за беспокойство. | Я ваш клиент уже много лет. | У нас уже неделю идёт дождь. |
      Мы только что вернулись из отпуска. | Дети снова пошли в школу. | Как быстро летит время!
    closings: Заранее спасибо. | Жду вашего ответа. | Хорошего дня!
    sign_offs: С уважением, | Спасибо, | Всего доброго,
    footers: Отправлено с iPhone
  ar:
    greetings: مرحبا | السلام عليكم ورحمة الله | صباح الخير | السادة المحترمون، | تحية طيبة وبعد،
    small_talk: >-
      أتمنى أن تكونوا بخير. | آسف على الإزعاج. | أنا عميل لديكم منذ سنوات. | الجو جميل عندنا هذه الأيام. | عدنا للتو من الإجازة. | عاد الأطفال إلى المدرسة.
    closings: شكرا لكم مقدما. | في انتظار ردكم. | يومكم سعيد.
    sign_offs: مع أطيب التحيات | مع الشكر والتقدير | تحياتي
    footers: أُرسلت من هاتفي
  zh:
    greetings: 你好， | 您好！ | 大家好， | 早上好， | 尊敬的客服：
    small_talk: >-
      希望你们一切都好。 | 不好意思打扰了。 | 我是你们多年的老客户了。 | 我们这里最近一直在下雨。 | 我们刚度假回来。 | 孩子们已经开学了。 | 最近工作特别忙。 | 时间过得真快啊！
    closings: 先谢谢了。 | 期待您的回复。 | 祝您生活愉快！
    sign_offs: 谢谢！ | 此致敬礼 | 祝好，
    footers: 发自我的iPhone
  ja:
    greetings: こんにちは。 | お世話になっております。 | おはようございます。 | ご担当者様 | お疲れ様です。
    small_talk: >-
      お元気でお過ごしでしょうか。 | お忙しいところ失礼いたします。 | 長年利用させていただいております。 | こちらは毎日雨が続いています。 | 先週、旅行から帰ってきました。 | 時間が経つのは早いですね。
    closings: ご返信をお待ちしております。 | お手数をおかけします。
    sign_offs: よろしくお願いいたします。 | ありがとうございます。 | 敬具
    footers: iPhoneから送信
